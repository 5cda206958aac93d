cmake_minimum_required(VERSION 3.16)
project(consumer CXX)
set(CMAKE_CXX_STANDARD 17)

if(DEFINED CUDALOAD_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(cudaload GIT_REPOSITORY ${CUDALOAD_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(cudaload)
else()
  find_package(cudaload 1.0 REQUIRED)
endif()

add_executable(shared main.cpp use_cuda.cpp)
target_link_libraries(shared PRIVATE cudaload::cudaload)

add_executable(static main.cpp use_cuda.cpp)
target_link_libraries(static PRIVATE cudaload::static)

add_library(plugin SHARED use_cuda.cpp)
target_link_libraries(plugin PRIVATE cudaload::static)
add_executable(plugin_host main.cpp)
target_link_libraries(plugin_host PRIVATE plugin)
