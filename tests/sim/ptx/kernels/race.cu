// Each thread should get the value of the thread opposite.
extern "C" __global__ void reverse(int* data) {
  __shared__ int tile[64];
  tile[threadIdx.x] = data[threadIdx.x];
  // __syncthreads() is missing here.
  data[threadIdx.x] = tile[63 - threadIdx.x];
}
