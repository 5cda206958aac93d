# A script that writes what FFmpeg's software decoder makes of CLIP: <OUT>.raw with the frames in the
# pixel format PIXELS, and <OUT>.json with the list of packets and frames.

# Without the flag, FFmpeg crops less on the left than the stream says. Giving both sides one range
# keeps it from converting the samples.
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND "${FFMPEG}" -nostdin -loglevel error -y -flags unaligned -i "${CLIP}" -autoscale 0
          -vsync passthrough -vf scale=in_range=tv:out_range=tv -pix_fmt ${PIXELS} -f rawvideo
          "${OUT}.raw")
execute_process(COMMAND_ERROR_IS_FATAL ANY OUTPUT_FILE "${OUT}.json"
  COMMAND "${FFPROBE}" -loglevel error -flags unaligned -select_streams v -of json=compact=1
          -show_entries "packet=pos,size,pts_time,flags:frame=pkt_pos,pts_time,width,height,color_range,color_space"
          "${CLIP}")
