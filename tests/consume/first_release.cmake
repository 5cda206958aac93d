# A program and a plugin that were built with release 1.0.0 run on this build's shared library.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

skip_without(git)
set(release 3b9b68d)
execute_process(COMMAND git -C "${SOURCE}" archive -o "${work}/old.tar" ${release} RESULT_VARIABLE failed ERROR_QUIET)
if(failed)
  message("Skipped: this needs the repository's history")
  finish()
endif()
file(ARCHIVE_EXTRACT INPUT "${work}/old.tar" DESTINATION "${work}/old")
run(${CMAKE_COMMAND} -S old -B old/build -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=
    -DCUDALOAD_BUILD_TOOL=OFF -DCUDALOAD_BUILD_SIM=OFF -DCUDALOAD_FETCH=OFF
    "-DCUDALOAD_CUDA_INCLUDE_DIR=${CUDA_HEADERS}")
run(${CMAKE_COMMAND} --build old/build --target cudaload --parallel 2)

set(with_old -std=c++17 -Iold/include -isystem "${CUDA_HEADERS}" -Lold/build/lib)
run(${CXX} ${with_old} -shared -fPIC "${here}/first_release/plugin.cpp" -o plugin.so -lcudaload)
run(${CXX} ${with_old} "${here}/first_release/program.cpp" -o program -lcudaload -ldl)

# The simulator is found beside the library, and on the path.
set(ENV{CUDALOAD_HIDE} cuMemAllocAsync)
foreach(driver sim none)
  set(ENV{CUDALOAD_DRIVER} ${driver})
  set(ENV{LD_LIBRARY_PATH} "${work}/old/build/lib:${BUILD}/lib")
  run("${work}/program" "${work}/plugin.so")
  set(before "${output}")
  set(ENV{LD_LIBRARY_PATH} "${BUILD}/lib")
  run("${work}/program" "${work}/plugin.so")
  if(NOT output STREQUAL before)
    message(FATAL_ERROR "With 1.0.0 the program printed:\n${before}\nNow it prints:\n${output}")
  endif()
endforeach()
expect("no_driver.*plugin: CUDA_ERROR_NO" "${work}/program" "${work}/plugin.so")
set(ENV{CUDALOAD_DRIVER} sim)
expect("status ok.*hidden by CUDALOAD_HIDE.*plugin: 42" "${work}/program" "${work}/plugin.so")
finish()
