cudaload_require(benchmark)
cudaload_require(fmt)

add_library(bench_support STATIC support/pairs.cpp support/ratios.cpp)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_sources(bench_support PRIVATE support/processes.cpp)
endif()
target_include_directories(bench_support PUBLIC .)
target_link_libraries(bench_support PUBLIC benchmark::benchmark PRIVATE fmt::fmt-header-only)

# The script runs from any copy of the build tree, such as one on a machine with a GPU.
configure_file(run.cmake ${PROJECT_BINARY_DIR}/bin/run_benchmarks.cmake COPYONLY)
add_custom_target(bench USES_TERMINAL
  COMMAND ${CMAKE_COMMAND} -P ${PROJECT_BINARY_DIR}/bin/run_benchmarks.cmake)

# Builds bin/bench_<name>, which the target `bench` runs.
function(cudaload_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(bench_${name} ${arg_SOURCES})
  target_link_libraries(bench_${name} PRIVATE bench_support ${arg_LIBRARIES})
  add_dependencies(bench bench_${name})
endfunction()

add_subdirectory(loader)
add_subdirectory(stand_ins)
add_subdirectory(raii)
add_subdirectory(video)
if(TARGET cudaload_sim)
  add_subdirectory(sim)
endif()
