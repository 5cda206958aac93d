cmake_minimum_required(VERSION 3.16)
project(consumer C)

if(DEFINED CUDALOAD_FOLDER)
  add_subdirectory(${CUDALOAD_FOLDER} cudaload)
else()
  find_package(cudaload REQUIRED)
endif()

add_executable(shared ../program.c)
target_link_libraries(shared PRIVATE cudaload::cudaload)
add_executable(static ../program.c)
target_link_libraries(static PRIVATE cudaload::static)

add_executable(three_shared ../three_libraries.c)
target_link_libraries(three_shared PRIVATE cudaload::nvml cudaload::nvrtc cudaload::nvjitlink)
add_executable(three_static ../three_libraries.c)
target_link_libraries(three_static PRIVATE
  cudaload::nvml_static cudaload::nvrtc_static cudaload::nvjitlink_static)
