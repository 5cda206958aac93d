cmake_minimum_required(VERSION 3.25)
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
