include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

install_and_move()
build_project(cuew_project "-DCMAKE_PREFIX_PATH=${prefix}")
foreach(kind cudaload static)
  expect_failure("remove_cuew_from_the_build" ${CMAKE_COMMAND} --build build --target left_in_${kind})
endforeach()
expect_failure("Include <cuda.h> instead of cuew.h" "${work}/build/kept_header")
finish()
