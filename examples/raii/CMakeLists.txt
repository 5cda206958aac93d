cudaload_example(vector_add vector_add.cpp)
cudaload_example(pipeline pipeline.cpp)
if(NOT CUDALOAD_HAS_TOOLKIT)
  return()
endif()

cudaload_example(device_abort device_abort.cu)
if(TARGET CUDA::nvrtc)
  cudaload_example(nvrtc_launch nvrtc_launch.cpp)
  target_link_libraries(nvrtc_launch PRIVATE CUDA::nvrtc)
endif()

# Not every toolkit has nvPTXCompiler. It is a large download, so only the tests fetch it.
set(roots ${CUDAToolkit_LIBRARY_DIR}/.. ${CUDAToolkit_TARGET_DIR})
if(NOT TARGET CUDA::nvptxcompiler_static AND CUDALOAD_BUILD_TESTS AND CUDALOAD_CONDA
   AND CMAKE_SYSTEM_NAME STREQUAL Linux AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  cudaload_conda_package(libnvptxcompiler-dev_linux-64=13.0.88 prefix)
  list(APPEND roots ${prefix}/targets/x86_64-linux)
endif()
find_path(CUDALOAD_PTX_COMPILER_INCLUDE_DIR nvPTXCompiler.h HINTS ${roots} PATH_SUFFIXES include)
find_library(CUDALOAD_PTX_COMPILER_LIBRARY nvptxcompiler_static HINTS ${roots}
             PATH_SUFFIXES lib lib64 lib/x64)
if(CUDALOAD_PTX_COMPILER_INCLUDE_DIR AND CUDALOAD_PTX_COMPILER_LIBRARY)
  find_package(Threads REQUIRED)
  cudaload_example(ptx_compiler_launch ptx_compiler_launch.cpp)
  target_include_directories(ptx_compiler_launch SYSTEM PRIVATE ${CUDALOAD_PTX_COMPILER_INCLUDE_DIR})
  target_link_libraries(ptx_compiler_launch PRIVATE ${CUDALOAD_PTX_COMPILER_LIBRARY} Threads::Threads)
endif()
