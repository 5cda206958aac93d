if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()
find_package(Threads REQUIRED)

add_executable(traced_calls traced_calls.cpp)
target_link_libraries(traced_calls PRIVATE cudaload::cudaload Threads::Threads ${CMAKE_DL_LIBS})
if(CUDALOAD_HAS_TOOLKIT AND TARGET CUDA::cupti)
  target_link_libraries(traced_calls PRIVATE CUDA::cupti)
  target_compile_definitions(traced_calls PRIVATE WITH_CUPTI)
endif()

cudaload_benchmark(trace SOURCES trace_bench.cpp LIBRARIES fmt::fmt-header-only)
add_dependencies(bench_trace traced_calls cudaload_trace)
