#include "names.cuh"

extern "C" __global__ void KERNEL() {}
