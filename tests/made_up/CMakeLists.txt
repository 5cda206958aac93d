# tools/tests/test_made_up.py makes the generated files from lantern.h, and checks them.
cudaload_fake(real_lantern real_lantern.c)

add_library(lantern_stand_in OBJECT lantern.cpp catalogs/generated/lantern.cpp
  libraries/generated/lantern_forwarders.cpp libraries/generated/lantern_thunks.cpp)
cudaload_library_settings(lantern_stand_in)
target_include_directories(lantern_stand_in PUBLIC . ${PROJECT_SOURCE_DIR}/src)

cudaload_test(made_up_tests loader SOURCES lantern_test.cpp LIBRARIES lantern_stand_in cudaload::static)
add_dependencies(made_up_tests real_lantern small_driver)
