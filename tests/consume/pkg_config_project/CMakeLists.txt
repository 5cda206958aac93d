cmake_minimum_required(VERSION 3.16)
project(through_pkg_config C)
find_package(PkgConfig REQUIRED)

pkg_check_modules(loader REQUIRED IMPORTED_TARGET cudaload)
add_executable(program ../program.c)
target_link_libraries(program PRIVATE PkgConfig::loader)

pkg_check_modules(stand_ins REQUIRED IMPORTED_TARGET cudaload_nvml cudaload_nvrtc cudaload_nvjitlink)
add_executable(three ../three_libraries.c)
target_link_libraries(three PRIVATE PkgConfig::stand_ins)
