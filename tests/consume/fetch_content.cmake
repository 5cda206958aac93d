include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

make_repository()
build_project(project "-DCUDALOAD_GIT_URL=${git_url}" "-DCUDALOAD_CUDA_INCLUDE_DIR=${CUDA_HEADERS}")
expect_project_works()
expect_no("Catch2|CLI11|fmt_DIR|nlohmann|benchmark_|CUDALOAD_CONDA" cat "${work}/build/CMakeCache.txt")
expect_no("cudaload-info|/deps" find "${work}/build")
finish()
