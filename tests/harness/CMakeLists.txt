# Tests of tests/support itself. They run the cases of another program, which CTest does not list.
add_executable(harness_subjects subjects.cpp)
target_link_libraries(harness_subjects PRIVATE test_support cudaload::static)
target_precompile_headers(harness_subjects REUSE_FROM test_support)

cudaload_test(harness_tests harness SOURCES gpu_rules_test.cpp)
add_dependencies(harness_tests harness_subjects)
