include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

if(NOT HAS_TOOLKIT)
  message("Skipped: this needs the CUDA toolkit")
  finish()
endif()
install_and_move()
build_project(embedder "-DCMAKE_PREFIX_PATH=${prefix}" "-DCUDALOAD_NVCC=${NVCC}")
expect("target sm_80.*entry first_name" "${work}/build/embedder")

file(APPEND "${work}/embedder/names.cuh" "#undef KERNEL\n#define KERNEL second_name\n")
run(${CMAKE_COMMAND} --build "${work}/build")
expect("entry second_name" "${work}/build/embedder")
finish()
