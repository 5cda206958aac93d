include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

install_and_move()
set(headers "-DVIDEO_HEADERS=${BUILD}/video-headers")
build_project(video_project "-DCMAKE_PREFIX_PATH=${prefix}" ${headers})
expect("^8 packets of VP9\n$" "${work}/build/count_packets" "${SOURCE}/tests/video/clips/vp9_grow.ivf")

# Configuring fails if the target is not visible to a project that includes the source.
run(${CMAKE_COMMAND} -S video_project -B included "-DCUDALOAD_SOURCE=${SOURCE}" ${headers})

# An empty value stops the search, as on a machine with no FFmpeg.
execute_process(WORKING_DIRECTORY "${work}" OUTPUT_VARIABLE output ERROR_VARIABLE output
  COMMAND ${CMAKE_COMMAND} -S video_project -B without "-DCMAKE_PREFIX_PATH=${prefix}"
          -DCUDALOAD_AVFORMAT_LIBRARY=)
if(NOT output MATCHES "The package was found" OR NOT output MATCHES "video_source needs libavformat")
  message(FATAL_ERROR "Without libavformat, configuring printed:\n${output}")
endif()
finish()
