# nvcc, cudart and NVRTC, for the examples, tests and benchmarks that show cudaload beside them.
# Those are left out unless CUDALOAD_HAS_TOOLKIT is true.

# The headers that cudaload_embed makes, which clang-tidy needs too.
add_custom_target(embedded_code)

set(CUDALOAD_HAS_TOOLKIT FALSE)
if(CUDALOAD_NVCC AND NOT CMAKE_CROSSCOMPILING AND NOT CUDALOAD_SANITIZE)
  find_package(CUDAToolkit QUIET)
  # Headers of another version would clash with nvcc's own.
  math(EXPR toolkit_version "0${CUDAToolkit_VERSION_MAJOR} * 1000 + 0${CUDAToolkit_VERSION_MINOR} * 10")
  if(CUDAToolkit_FOUND AND toolkit_version EQUAL CUDALOAD_CUDA_VERSION)
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual CACHE STRING "PTX, which every later GPU compiles")
    set(CMAKE_CUDA_STANDARD 17)
    enable_language(CUDA)
    set(CUDALOAD_HAS_TOOLKIT TRUE)
  endif()
endif()
