include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

install_and_move()
set(CMAKE_COMMAND "${TOOLS}/old-cmake/bin/cmake")
expect("version 3[.]16" ${CMAKE_COMMAND} --version)
set(headers "-DCUDALOAD_CUDA_INCLUDE_DIR=${CUDA_HEADERS}")

build_project(project "-DCMAKE_PREFIX_PATH=${prefix}" ${headers})
expect_project_works()

clone_sources("${work}/cudaload")
foreach(way "-DCMAKE_PREFIX_PATH=${prefix}" "-DCUDALOAD_FOLDER=${work}/cudaload")
  build_project(c_project "${way}" ${headers})
  foreach(kind shared static)
    expect_driver("${work}/build/${kind}")
    expect_no_libraries("${work}/build/three_${kind}")
  endforeach()
endforeach()

expect_failure("TOOL needs CMake 3.25" ${CMAKE_COMMAND} -S cudaload -B tools)
finish()
