# Settles CUDALOAD_CUDA_INCLUDE_DIR. The libraries need no CUDA header; programs that use them do.

include(CudaloadFindCudaHeader)

if(NOT CUDALOAD_CUDA_INCLUDE_DIR AND CUDALOAD_FETCH)
  if(CUDALOAD_CONDA)
    cudaload_conda_package(cuda-cudart-dev_linux-64=13.2.75 headers)
    string(APPEND headers /targets/x86_64-linux)
  else()
    cudaload_archive(cuda_cudart
      https://developer.download.nvidia.com/compute/cuda/redist/cuda_cudart/linux-x86_64/cuda_cudart-linux-x86_64-13.2.75-archive.tar.xz
      9502ab2c7824e5ef3b554d290b9f564c5026994f469b99c72451a53578f386b9 headers)
  endif()
  set(CUDALOAD_CUDA_INCLUDE_DIR "${headers}/include" CACHE PATH "The folder with cuda.h" FORCE)
endif()

if(NOT CUDALOAD_CUDA_INCLUDE_DIR)
  message(WARNING "cuda.h was not found, so only <cudaload/cudaload.h> can be used. Set "
                  "CUDALOAD_CUDA_INCLUDE_DIR, or download it with -DCUDALOAD_FETCH=ON.")
  return()
elseif(NOT EXISTS "${CUDALOAD_CUDA_INCLUDE_DIR}/cuda.h")
  message(FATAL_ERROR "CUDALOAD_CUDA_INCLUDE_DIR is ${CUDALOAD_CUDA_INCLUDE_DIR}, "
                      "which has no cuda.h.")
endif()

cudaload_read_version("${CUDALOAD_CUDA_INCLUDE_DIR}/cuda.h" CUDA_VERSION CUDALOAD_CUDA_VERSION)
cudaload_read_version("${PROJECT_SOURCE_DIR}/include/cudaload/generated/catalog_version.h"
                      CUDALOAD_CATALOG_VERSION catalog_version)
message(STATUS "cudaload: cuda.h ${CUDALOAD_CUDA_VERSION} in ${CUDALOAD_CUDA_INCLUDE_DIR}")
if(CUDALOAD_CUDA_VERSION GREATER catalog_version)
  message(WARNING "cuda.h (${CUDALOAD_CUDA_VERSION}) is newer than cudaload's catalog "
                  "(${catalog_version}), so the functions that it adds will not link. To "
                  "regenerate the catalog, add the toolkit to tools/header-sets.txt and run "
                  "`python3 -m catalog` in tools/.")
endif()
