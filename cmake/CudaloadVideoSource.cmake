# Makes the target cudaload::video_source, for video::Source, if FFmpeg's libavformat is installed.
# The build and the installed package both include this. Source is all in headers, so a program gets
# its own machine's FFmpeg, and cudaload's libraries need none.

if(TARGET cudaload::video_source)
  return()
endif()

find_path(CUDALOAD_AVFORMAT_INCLUDE_DIR libavformat/avformat.h PATH_SUFFIXES ffmpeg
          DOC "The folder that holds libavformat/")
find_library(CUDALOAD_AVFORMAT_LIBRARY avformat)
find_library(CUDALOAD_AVCODEC_LIBRARY avcodec)
find_library(CUDALOAD_AVUTIL_LIBRARY avutil)
mark_as_advanced(CUDALOAD_AVFORMAT_INCLUDE_DIR CUDALOAD_AVFORMAT_LIBRARY CUDALOAD_AVCODEC_LIBRARY
                 CUDALOAD_AVUTIL_LIBRARY)
if(NOT (CUDALOAD_AVFORMAT_INCLUDE_DIR AND CUDALOAD_AVFORMAT_LIBRARY AND CUDALOAD_AVCODEC_LIBRARY
        AND CUDALOAD_AVUTIL_LIBRARY))
  return()
endif()

add_library(cudaload::video_source INTERFACE IMPORTED)
target_compile_definitions(cudaload::video_source INTERFACE CUDALOAD_VIDEO_SOURCE)
target_include_directories(cudaload::video_source INTERFACE "${CUDALOAD_AVFORMAT_INCLUDE_DIR}")
target_link_libraries(cudaload::video_source INTERFACE "${CUDALOAD_AVFORMAT_LIBRARY}"
  "${CUDALOAD_AVCODEC_LIBRARY}" "${CUDALOAD_AVUTIL_LIBRARY}")
if(TARGET cudaload::headers)
  target_link_libraries(cudaload::video_source INTERFACE cudaload::headers)
else()
  # A project that includes cudaload's source must see it from its own folders.
  set_target_properties(cudaload::video_source PROPERTIES IMPORTED_GLOBAL ON)
  target_link_libraries(cudaload::video_source INTERFACE cudaload_headers)
endif()
