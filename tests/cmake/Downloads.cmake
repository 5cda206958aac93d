# NVIDIA's real driver libraries, stub and headers, which the tests compare cudaload with. A test
# is skipped if what it needs could not be downloaded.

set(test_downloads "${CUDALOAD_DEPS_DIR}")
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(test_downloads "${PROJECT_BINARY_DIR}/no-downloads")
elseif(CUDALOAD_CONDA)
  foreach(package cuda-compat-impl=575.57.08 cuda-compat-impl=590.48.01 cuda-compat-impl=595.45.04
                  cuda-driver-dev_linux-64=13.2.75)
    cudaload_conda_package(${package} unused)
  endforeach()
endif()

# One folder for each line of tools/header-sets.txt.
set(test_header_sets "${CUDALOAD_DEPS_DIR}/headers")
find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(CUDALOAD_FETCH AND Python3_FOUND)
  execute_process(COMMAND "${Python3_EXECUTABLE}" -B -m catalog.packages "${test_header_sets}"
                  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tools"
                  RESULT_VARIABLE failed ERROR_VARIABLE output)
  if(failed)
    message(WARNING "pip could not download NVIDIA's header sets; their tests will be skipped.\n"
                    "${output}")
  endif()
endif()
