cmake_minimum_required(VERSION 3.25)
project(embedder CXX)
# The default of Clang 14 and MSVC. cudaload's targets raise it.
set(CMAKE_CXX_STANDARD 14)
find_package(cudaload REQUIRED)

add_executable(embedder main.cc)
target_link_libraries(embedder PRIVATE cudaload::cudaload)
target_compile_definitions(embedder PRIVATE KERNEL=first_name)
cudaload_embed(embedder code kernel.cu PTX ARCHITECTURES 80)
