# An existing project, which does not mention cudaload.
cmake_minimum_required(VERSION 3.25)
project(adopter C)
find_package(CUDAToolkit REQUIRED)

add_executable(direct ../program.c)
target_link_libraries(direct PRIVATE CUDA::cuda_driver)
add_executable(through_nvrtc ../program.c)
target_link_libraries(through_nvrtc PRIVATE CUDA::nvrtc)

# CMake has a target for nvJitLink from 3.26 on.
find_library(CUDA_nvJitLink_LIBRARY nvJitLink HINTS ${CUDAToolkit_LIBRARY_DIR})
add_executable(three ../three_libraries.c)
target_link_libraries(three PRIVATE CUDA::nvml CUDA::nvrtc ${CUDA_nvJitLink_LIBRARY})

install(TARGETS direct through_nvrtc three)
