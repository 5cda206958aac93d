extern "C" __global__ void scale(float* numbers, float factor, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) numbers[i] *= factor;
}
