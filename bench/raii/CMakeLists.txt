cudaload_benchmark(raii_calls SOURCES calls.cpp LIBRARIES cudaload::cudaload)
if(CUDALOAD_HAS_TOOLKIT)
  target_link_libraries(bench_raii_calls PRIVATE CUDA::cudart_static)
  target_compile_definitions(bench_raii_calls PRIVATE HAS_CUDART)
endif()

cudaload_benchmark(raii_staging SOURCES staging.cpp LIBRARIES cudaload::cudaload)

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT CMAKE_CROSSCOMPILING AND UNIX)
  cudaload_benchmark(raii_compile SOURCES compile.cpp)
  target_compile_definitions(bench_raii_compile PRIVATE
    COMPILER="${CMAKE_CXX_COMPILER}" OWN_HEADERS="${PROJECT_SOURCE_DIR}/include"
    CUDA_HEADERS="${CUDALOAD_CUDA_INCLUDE_DIR}")
endif()
