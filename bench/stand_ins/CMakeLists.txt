if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

cudaload_benchmark(stand_ins SOURCES stand_ins_bench.cpp
                   LIBRARIES cudaload::nvml_static cudaload::nvrtc_static cudaload::nvjitlink_static)

set(nvml_file nvidia-ml 1)
set(nvrtc_file nvrtc 13)
set(nvjitlink_file nvJitLink 13)
foreach(name nvml nvrtc nvjitlink)
  list(POP_FRONT ${name}_file file version)
  add_library(${name}_link_stub SHARED link_stub.c)
  set_target_properties(${name}_link_stub PROPERTIES
    OUTPUT_NAME ${file} SOVERSION ${version} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

  set(direct ${name}_link_stub)
  set(shared cudaload::${name})
  set(static cudaload::${name}_static)
  foreach(kind direct shared static)
    set(target ${name}_${kind})
    add_executable(${target} subject.c)
    # Where a loop happens to lie would otherwise matter more than what it calls.
    target_compile_options(${target} PRIVATE -falign-loops=64)
    target_compile_definitions(${target} PRIVATE FOR_${name} AS_${kind} FILE_NAME="lib${file}.so.${version}")
    target_include_directories(${target} PRIVATE ../loader)
    target_link_libraries(${target} PRIVATE ${${kind}} ${CMAKE_DL_LIBS})
    set_target_properties(${target} PROPERTIES SKIP_BUILD_RPATH ON)
    add_dependencies(bench_stand_ins ${target})
  endforeach()
endforeach()
