cmake_minimum_required(VERSION 3.16)
project(switching C)
find_package(cudaload REQUIRED)

foreach(kind cudaload static)
  add_executable(left_in_${kind} EXCLUDE_FROM_ALL ../program.c cuew.c)
  target_link_libraries(left_in_${kind} PRIVATE cudaload::${kind})
endforeach()

add_executable(kept_header kept_header.c)
target_link_libraries(kept_header PRIVATE cudaload::cudaload)

# Whoever keeps cuew's pointers on purpose renames the two functions that cudaload looks for.
add_executable(renamed kept_header.c cuew.c)
target_compile_definitions(renamed PRIVATE cuewInit=fill_pointers cuewErrorString=error_text)
target_link_libraries(renamed PRIVATE cudaload::cudaload)
