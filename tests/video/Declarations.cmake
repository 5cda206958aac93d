# Files that check our declarations against the real headers by being compiled.

if(TARGET cudaload_video_headers)
  add_library(video_check OBJECT video_check.cpp)
  target_include_directories(video_check PRIVATE .. ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(video_check PRIVATE cudaload_headers cudaload_video_headers)
endif()

include(CheckIncludeFiles)
set(CMAKE_REQUIRED_INCLUDES "${CUDALOAD_CUDA_INCLUDE_DIR}")
if(WIN32)
  check_include_files("windows.h;d3d11.h;cuda.h;cudaD3D11.h" CUDALOAD_HAS_GRAPHICS_HEADERS LANGUAGE CXX)
else()
  check_include_files("vdpau/vdpau.h;cudaEGL.h;cudaGL.h" CUDALOAD_HAS_GRAPHICS_HEADERS LANGUAGE CXX)
endif()
if(CUDALOAD_HAS_GRAPHICS_HEADERS)
  add_library(graphics_check OBJECT graphics_check.cpp)
  target_link_libraries(graphics_check PRIVATE cudaload_headers)
endif()
