cudaload_test(sim_conformance sim
              SOURCES conformance_capture_test.cpp conformance_graph_test.cpp
                      conformance_memory_test.cpp conformance_mipmap_test.cpp
                      conformance_virtual_test.cpp conformance_work_test.cpp
              LIBRARIES cudaload::cudaload cudaload::sim)

# The simulator comes first on the link line, where it could take the place of cudaload.
cudaload_test(sim_tests sim SOURCES checks_test.cpp control_test.cpp ordering_test.cpp user_test.cpp
              LIBRARIES cudaload::sim cudaload::cudaload)

if(NOT WIN32)
  target_sources(sim_tests PRIVATE exports_test.cpp)
endif()

add_executable(sim_plain_program plain_program.c)
target_link_libraries(sim_plain_program PRIVATE cudaload::cudaload)
add_executable(sim_outside_main outside_main.cpp)
target_link_libraries(sim_outside_main PRIVATE cudaload::static)
add_dependencies(sim_tests sim_plain_program sim_outside_main)

add_subdirectory(ptx)
