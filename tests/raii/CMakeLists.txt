find_package(Threads REQUIRED)

# default_stream_test.cpp relies on per_thread_calls.cpp coming first.
cudaload_test(raii_test raii
  SOURCES per_thread_calls.cpp default_stream_test.cpp device_test.cpp error_test.cpp
          launch_test.cpp memory_test.cpp ownership_test.cpp support.cpp
  LIBRARIES cudaload::cudaload cudaload::sim Threads::Threads)
target_include_directories(raii_test PRIVATE ${PROJECT_SOURCE_DIR}/examples/raii)

add_executable(raii_bare bare.cpp)
target_link_libraries(raii_bare PRIVATE cudaload::cudaload)
target_compile_definitions(raii_bare PRIVATE NDEBUG)
if(MSVC)
  target_compile_options(raii_bare PRIVATE /EHs-c- /GR- /D_HAS_EXCEPTIONS=0)
else()
  target_compile_options(raii_bare PRIVATE -fno-exceptions -fno-rtti)
endif()
add_dependencies(raii_test raii_bare vector_add pipeline)

if(TARGET nvrtc_launch AND TARGET ptx_compiler_launch)
  find_library(CUDALOAD_JIT_LINK_LIBRARY nvJitLink HINTS ${CUDAToolkit_LIBRARY_DIR})
endif()
if(CUDALOAD_JIT_LINK_LIBRARY)
  set(fatbin ${PROJECT_BINARY_DIR}/bin/raii_negate.fatbin)
  add_custom_command(OUTPUT ${fatbin} DEPENDS negate.cu VERBATIM
    COMMAND ${CMAKE_CUDA_COMPILER} -fatbin -arch=compute_75 -o ${fatbin}
            ${CMAKE_CURRENT_SOURCE_DIR}/negate.cu)
  cudaload_test(raii_toolkit_test raii SOURCES toolkit_test.cpp ${fatbin}
    LIBRARIES cudaload::cudaload CUDA::cudart_static CUDA::nvrtc ${CUDALOAD_JIT_LINK_LIBRARY})
  # nvPTXCompiler's results are checked without its library.
  target_include_directories(raii_toolkit_test SYSTEM PRIVATE ${CUDALOAD_PTX_COMPILER_INCLUDE_DIR})
  add_dependencies(raii_toolkit_test device_abort nvrtc_launch ptx_compiler_launch)
endif()
