# An existing project, which does not mention cudaload.
cmake_minimum_required(VERSION 3.25)
project(adopter C)
find_package(CUDAToolkit REQUIRED)

add_executable(direct ../program.c)
target_link_libraries(direct PRIVATE CUDA::cuda_driver)
add_executable(through_nvrtc ../program.c)
target_link_libraries(through_nvrtc PRIVATE CUDA::nvrtc)
