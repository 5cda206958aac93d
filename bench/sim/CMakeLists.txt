cudaload_benchmark(sim SOURCES sim_bench.cpp LIBRARIES cudaload::cudaload cudaload::sim)
