extern "C" __global__ void negate(int* number) { *number = -*number; }
