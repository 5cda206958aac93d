include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

install_and_move()
build_project(project "-DCMAKE_PREFIX_PATH=${prefix}")
expect_project_works()

build_project(c_project "-DCMAKE_PREFIX_PATH=${prefix}")
expect_driver("${work}/build/shared")
expect_driver("${work}/build/static")
expect_three_libraries("${work}/build/three_shared")
expect_three_libraries("${work}/build/three_static")

expect("SIMULATED" "${prefix}/bin/cudaload-info" --driver sim)
expect_no("NEEDED[^\n]*lib(std|gcc|cudaload)" readelf -d "${prefix}/bin/cudaload-info")
finish()
