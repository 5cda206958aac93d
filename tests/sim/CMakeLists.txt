cudaload_test(sim_conformance sim SOURCES conformance_memory_test.cpp conformance_work_test.cpp
              LIBRARIES cudaload::cudaload cudaload::sim)
