include(CudaloadVideoClips)
include(CudaloadVideoHeaders)
if(TARGET cudaload_video_headers)
  find_package(Threads REQUIRED)
  cudaload_benchmark(video SOURCES decode.cpp
                     LIBRARIES cudaload::cudaload cudaload_video_headers Threads::Threads)
  cudaload_clip(bench_video 1080p.h264 libx264 1920x1080 50 -preset veryfast -pix_fmt yuv420p)
  # Relative to the program, because the build tree may be moved to a machine with a GPU.
  target_compile_definitions(bench_video PRIVATE CLIP="../clips/1080p.h264")
endif()
