find_package(Threads REQUIRED)

# default_stream_test.cpp relies on per_thread_calls.cpp coming first.
cudaload_test(raii_test raii
  SOURCES per_thread_calls.cpp argument_test.cpp capture_test.cpp default_stream_test.cpp
          device_test.cpp error_test.cpp failed_handle_test.cpp kernel_test.cpp launch_test.cpp
          memory_test.cpp overlap_test.cpp ownership_test.cpp process_test.cpp support.cpp
          transfer_test.cpp
  LIBRARIES cudaload::cudaload cudaload::sim Threads::Threads)
target_include_directories(raii_test PRIVATE ${PROJECT_SOURCE_DIR}/examples/raii)

set_source_files_properties(process_test.cpp PROPERTIES
  COMPILE_DEFINITIONS "CUDA_HEADERS=\"${CUDALOAD_CUDA_INCLUDE_DIR}\"")

cudaload_fake(raii_shared_plugin plugin.cpp)
target_link_libraries(raii_shared_plugin PRIVATE cudaload::cudaload)
cudaload_fake(raii_static_plugin plugin.cpp)
target_link_libraries(raii_static_plugin PRIVATE cudaload::static)
add_dependencies(raii_test raii_shared_plugin raii_static_plugin)
if(NOT WIN32)
  add_executable(raii_plugin_host plugin_host.cpp)
  target_link_libraries(raii_plugin_host PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(raii_test raii_plugin_host)
endif()

include(CheckIncludeFileCXX)
check_include_file_cxx(X11/Xlib.h CUDALOAD_HAS_XLIB)
if(WIN32 OR CUDALOAD_HAS_XLIB)
  foreach(order OURS_FIRST THEIRS_FIRST)
    add_library(raii_${order} OBJECT foreign_macros.cpp)
    target_compile_definitions(raii_${order} PRIVATE ${order})
    target_link_libraries(raii_${order} PRIVATE cudaload_headers)
    add_dependencies(raii_test raii_${order})
  endforeach()
endif()

if(CUDALOAD_HAS_TOOLKIT)
  target_sources(raii_test PRIVATE embedded_test.cpp)
  cudaload_embed(raii_test typed_ptx typed.cu PTX ARCHITECTURES 75)
  cudaload_embed(raii_test typed_fatbin typed.cu ARCHITECTURES 90 75)
  add_dependencies(embedded_code raii_test_typed_ptx raii_test_typed_fatbin)
  add_dependencies(raii_test embedded_kernel)
endif()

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
