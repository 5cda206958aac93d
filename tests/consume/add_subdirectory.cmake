include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

file(READ "${CUDA_HEADERS}/cuda.h" header)
string(REGEX REPLACE "#define CUDA_VERSION [0-9]+" "#define CUDA_VERSION 99000" header "${header}")
file(WRITE "${work}/future/cuda.h" "${header}")

clone_sources("${work}/cudaload")
build_project(c_project "-DCUDALOAD_FOLDER=${work}/cudaload"
              "-DCUDALOAD_CUDA_INCLUDE_DIR=${work}/future")
expect_driver("${work}/build/shared")
expect_driver("${work}/build/static")
if(NOT configured MATCHES "99000.*regenerate.*header-sets.txt")
  message(FATAL_ERROR "Nothing said how to regenerate the catalog:\n${configured}")
endif()
finish()
