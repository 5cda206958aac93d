# Makes the target cudaload_video_headers, with ffnvcodec's headers, if they are installed or may
# be downloaded. Only the video examples, tests and benchmarks need them.

include_guard(GLOBAL)

find_path(CUDALOAD_FFNVCODEC_INCLUDE_DIR ffnvcodec/dynlink_nvcuvid.h NO_CMAKE_FIND_ROOT_PATH
          DOC "The folder that holds ffnvcodec/")
set(video_headers "${CUDALOAD_FFNVCODEC_INCLUDE_DIR}")
if(NOT video_headers AND CUDALOAD_FETCH)
  if(CUDALOAD_CONDA)
    cudaload_conda_package(ffnvcodec-headers=13.0.19.0 video_headers)
  else()
    cudaload_archive(ffnvcodec
      https://github.com/FFmpeg/nv-codec-headers/releases/download/n13.0.19.0/nv-codec-headers-13.0.19.0.tar.gz
      13da39edb3a40ed9713ae390ca89faa2f1202c9dda869ef306a8d4383e242bee video_headers)
  endif()
  string(APPEND video_headers /include)
endif()
if(NOT video_headers)
  message(STATUS "cudaload: ffnvcodec's headers were not found; the video programs are left out")
  return()
endif()

# A copy, because the folder around them may be the build machine's own, which would give a cross
# compiler the wrong C library.
set(copy "${PROJECT_BINARY_DIR}/video-headers")
foreach(header dynlink_cuviddec.h dynlink_nvcuvid.h nvEncodeAPI.h)
  configure_file("${video_headers}/ffnvcodec/${header}" "${copy}/ffnvcodec/${header}" COPYONLY)
endforeach()
add_library(cudaload_video_headers INTERFACE)
target_include_directories(cudaload_video_headers SYSTEM INTERFACE "${copy}")
