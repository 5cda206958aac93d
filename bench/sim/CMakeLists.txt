cudaload_benchmark(sim SOURCES sim_bench.cpp LIBRARIES cudaload::cudaload cudaload::sim)
cudaload_benchmark(sim_scale SOURCES scale_bench.cpp LIBRARIES cudaload::cudaload cudaload::sim)

# Debian has these in oclgrind and opencl-c-headers.
find_library(CUDALOAD_OCLGRIND oclgrind-rt PATH_SUFFIXES oclgrind)
find_path(CUDALOAD_OPENCL_HEADERS CL/cl.h)
if(CUDALOAD_HAS_TOOLKIT AND CUDALOAD_OCLGRIND AND CUDALOAD_OPENCL_HEADERS)
  # A program asks for it by this name.
  set(opencl ${CMAKE_CURRENT_BINARY_DIR}/libOpenCL.so)
  file(CREATE_LINK ${CUDALOAD_OCLGRIND} ${opencl} SYMBOLIC)
  cudaload_benchmark(sim_kernels SOURCES kernels_bench.cpp
                     LIBRARIES cudaload::cudaload cudaload::sim fmt::fmt-header-only ${opencl})
  target_include_directories(bench_sim_kernels SYSTEM PRIVATE ${CUDALOAD_OPENCL_HEADERS})
  set_source_files_properties(kernels_bench.cpp PROPERTIES COMPILE_DEFINITIONS
    "CL_TARGET_OPENCL_VERSION=120;KERNELS_SOURCE=\"${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu\"")
  cudaload_embed(bench_sim_kernels bench_kernels kernels.cu PTX)
  add_dependencies(embedded_code bench_sim_kernels_bench_kernels)
else()
  message(STATUS "cudaload: the benchmark of kernels needs nvcc, Oclgrind and OpenCL's headers")
endif()
