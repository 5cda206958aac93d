# The clips of the video tests, as the target video_clips.
include(CudaloadVideoClips)
add_custom_target(video_clips)
function(clip)
  cudaload_clip(video_clips ${ARGN})
endfunction()

foreach(codec "h264;libx264" "hevc;libx265")
  list(POP_FRONT codec name encoder)
  clip(plain.${name} ${encoder} 256x160 20 PIXELS nv12 -g 8)
  clip(cropped.${name} ${encoder} 322x182 12 PIXELS nv12)
  clip(10bit.${name} ${encoder} 202x150 12 PIXELS p010le -pix_fmt yuv420p10le)
  clip(margins.${name} ${encoder} 256x160 8 PIXELS nv12
       -bsf:v ${name}_metadata=crop_left=6:crop_top=10)
  # These are short, and differ from the plain clip in little but crop or colour.
  clip(right.${name} ${encoder} 256x160 3 PIXELS nv12
       -bsf:v ${name}_metadata=crop_right=6:crop_bottom=10)
  clip(709.${name} ${encoder} 256x160 4 PIXELS nv12 -colorspace bt709)
  clip(601_full.${name} ${encoder} 256x160 2 PIXELS nv12 -colorspace smpte170m -color_range pc)
  clip(single.${name} ${encoder} 256x160 1 PIXELS nv12 -color_range pc)
endforeach()
clip(444.hevc libx265 202x150 6 PIXELS yuv444p -pix_fmt yuv444p)
# It has no B-frames, two slices in a picture, and scaling lists.
clip(chain.hevc libx265 256x160 20 PIXELS nv12
     -x265-params log-level=error:keyint=8:bframes=0:ref=1:scaling-list=default:slices=2)
clip(12bit.hevc libx265 176x144 2 PIXELS p016le -pix_fmt yuv420p12le -colorspace bt2020nc)
clip(interlaced.h264 libx264 256x160 8 PIXELS nv12 -flags +ildct
     -x264-params cqm=jvt:cqm4iy=6,13,20,28,13,20,28,32,20,28,32,37,28,32,37,41
     -bsf:v h264_metadata=crop_left=2:crop_top=12)
clip(slices.h264 libx264 176x144 5 PIXELS nv12 -profile:v baseline -slices 3)
clip(wide.h264 libx264 8448x64 1)
# These have one IDR picture, and then recovery points.
set(fixed keyint=8:scenecut=0:b-adapt=0)
clip(open.h264 libx264 256x160 20 PIXELS nv12 -x264-params ${fixed}:open-gop=1)
clip(refresh.h264 libx264 256x160 24 PIXELS nv12 -x264-params ${fixed}:intra-refresh=1:bframes=0)

set(quick -deadline realtime)
clip(odd.vp9.ivf libvpx-vp9 321x181 6 PIXELS nv12 ${quick} -g 3)
clip(709_full.vp9.ivf libvpx-vp9 256x160 3 PIXELS nv12 ${quick} -colorspace bt709 -color_range pc)
clip(single.vp9.ivf libvpx-vp9 256x160 1 PIXELS nv12 ${quick} -colorspace smpte170m)
clip(10bit.vp9.ivf libvpx-vp9 202x150 2 PIXELS p010le ${quick} -pix_fmt yuv420p10le
     -colorspace bt2020nc)
# It has hidden pictures, and frames that only show one of those.
clip(layers.vp9.ivf libvpx-vp9 256x160 20 PIXELS nv12 TWO_PASS -auto-alt-ref 6 -cpu-used 4)

set(tagged -colorspace bt709 -color_range pc)
clip(plain.vp8.ivf libvpx 256x160 8 PIXELS nv12 -g 4)
clip(709_full.av1.ivf libaom-av1 256x160 4 PIXELS nv12 -cpu-used 8 ${tagged})
clip(plain.mpeg1 mpeg1video 256x160 7 PIXELS nv12 -bf 2 -f mpeg1video)
clip(plain.mpeg2 mpeg2video 256x160 14 PIXELS nv12 -bf 2 -g 6 -f mpeg2video)
clip(709.mpeg2 mpeg2video 256x160 4 PIXELS nv12 -bf 2 -colorspace bt709 -f mpeg2video)
clip(plain.mpeg4 mpeg4 256x160 14 PIXELS nv12 -bf 2 -g 6 -f m4v)
clip(plain.mjpeg mjpeg 256x160 3 PIXELS nv12 -pix_fmt yuvj420p -f mjpeg)
clip(limited.mjpeg mjpeg 256x160 2 PIXELS nv12 -pix_fmt yuv420p -strict unofficial -f mjpeg)

clip(plain.mp4 libx264 256x160 20 PIXELS nv12 -g 10)
# Its edit list leaves out the five frames before time zero.
clip(trimmed.mp4 libx264 256x160 20 PIXELS nv12 -g 10 -output_ts_offset -0.2)
clip(fragmented.mp4 libx264 256x160 10 PIXELS nv12 -g 5 -movflags frag_keyframe+empty_moov)
clip(hevc.mkv libx265 202x150 6 PIXELS p010le -pix_fmt yuv420p10le)
clip(plain.ts libx264 256x160 8 PIXELS nv12)
clip(large.ts libx264 256x160 8 PIXELS nv12 -crf 5)
# libavformat reads each of its pictures in several pieces.
clip(noise.ts libx264 640x480 3 PIXELS nv12 -crf 1 -preset ultrafast -vf noise=alls=100:allf=t)
clip(709_full.webm libvpx-vp9 256x160 4 PIXELS nv12 ${quick} ${tagged})
# Only the container states the colour of this one.
clip(mpeg4.mkv mpeg4 256x160 7 PIXELS nv12 -bf 2 ${tagged})
# These have several clusters. The live one states no sizes for its segment.
clip(clusters.webm libvpx-vp9 256x160 12 PIXELS nv12 ${quick} -cluster_time_limit 100)
clip(live.webm libvpx-vp9 256x160 12 PIXELS nv12 ${quick} -cluster_time_limit 100 -live 1)
# Five frames are missing from the middle of these.
set(gap -vf "select=lt(n\\,5)+gte(n\\,10)" -vsync passthrough)
clip(gap.avi libx264 176x144 10 ${gap} -bf 0)
clip(reordered.avi libx264 176x144 10 ${gap})
clip(small.flv libx264 176x144 2)
clip(large.flv libx264 256x160 2)
clip(lossless.mkv ffv1 64x64 1)

# The headers change with the second part, and the third part does not repeat them.
foreach(codec "h264;libx264;h264;filter_units=remove_types=7-8"
              "hevc;libx265;hevc;filter_units=remove_types=32-34"
              "mpeg2;mpeg2video;mpeg2video;remove_extra=freq=all"
              "mpeg4;mpeg4;m4v;remove_extra=freq=all")
  list(POP_FRONT codec name encoder format strip)
  clip(first.${name} ${encoder} 176x144 3 -bf 0 -f ${format})
  clip(second.${name} ${encoder} 256x160 3 -bf 0 -f ${format})
  clip(third.${name} ${encoder} 256x160 3 -bf 0 -f ${format} -bsf:v ${strip})
  cudaload_joined_clip(video_clips joined.${name} first.${name} second.${name} third.${name})
endforeach()

foreach(name two_sps.h264 vp9_grow.ivf vp9_resize.ivf av1_grow.ivf)
  cudaload_stored_clip(video_clips clips/${name})
endforeach()
