extern "C" __global__ void store(int* target) { *target = 1; }
