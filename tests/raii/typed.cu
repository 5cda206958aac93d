// Kernels whose parameters the tests read from each kind of image.
struct Pair {
  int a;
  double b;
};

extern "C" __global__ void plain(float* data, float factor, Pair pair, short last) {
  *data = factor * static_cast<float>(pair.a + pair.b + last);
}

template <typename T>
__global__ void scale(T* __restrict__ data, T factor, size_t count) {
  if (threadIdx.x < count) data[threadIdx.x] *= factor;
}
template __global__ void scale(float*, float, size_t);
