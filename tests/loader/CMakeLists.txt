cudaload_test(loader_tests loader SOURCES no_driver_test.cpp LIBRARIES cudaload::cudaload)
