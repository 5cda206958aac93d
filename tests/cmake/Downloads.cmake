# NVIDIA's real libraries, stubs and headers, which the tests compare cudaload with. A test
# is skipped if what it needs could not be downloaded.

set(test_downloads "${CUDALOAD_DEPS_DIR}")
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(test_downloads "${PROJECT_BINARY_DIR}/no-downloads")
elseif(CUDALOAD_CONDA)
  foreach(package cuda-compat-impl=575.57.08 cuda-compat-impl=590.48.01 cuda-compat-impl=595.45.04
                  cuda-driver-dev_linux-64=13.2.75 cuda-nvml-dev=13.2.51 cuda-nvrtc-dev=12.1.105
                  cuda-nvrtc=12.1.105 cuda-nvrtc=13.2.78)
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
  # Each is installed as pip does it, into a folder that has the name of its release.
  foreach(wheel nvidia-cuda-nvrtc-cu11==11.8.89 nvidia-cuda-nvrtc-cu12==12.6.85
                nvidia-cuda-nvrtc==13.0.88 nvidia-cuda-nvrtc==13.5.79 nvidia-nvjitlink-cu12==12.0.140
                nvidia-nvjitlink-cu12==12.9.86 nvidia-nvjitlink==13.5.79)
    string(REGEX REPLACE ".*(nvrtc|nvjitlink).*==([0-9]+[.][0-9]+).*" "\\1-\\2" name ${wheel})
    set(folder "${CUDALOAD_DEPS_DIR}/wheels/${name}")
    if(test_downloads STREQUAL CUDALOAD_DEPS_DIR AND NOT EXISTS "${folder}")
      message(STATUS "Downloading ${wheel} from PyPI")
      execute_process(COMMAND "${Python3_EXECUTABLE}" -m pip install --quiet --no-deps --no-compile
                              --target "${folder}" ${wheel}
                      RESULT_VARIABLE failed ERROR_VARIABLE output)
      if(failed)
        file(REMOVE_RECURSE "${folder}")
        message(WARNING "pip could not install ${wheel}; its tests will be skipped.\n${output}")
      endif()
    endif()
  endforeach()
endif()
