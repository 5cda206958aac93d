// A program that knows only cudart, and leaks its buffer.
#include <cstdio>

__global__ void square(int* numbers) { numbers[threadIdx.x] = threadIdx.x * threadIdx.x; }

int main() {
  int* numbers = nullptr;
  if (const cudaError_t error = cudaMalloc(&numbers, 32 * sizeof(int))) {
    std::printf("error %d\n", error);
    return 1;
  }
  square<<<1, 32>>>(numbers);
  int last = 0;
  cudaMemcpy(&last, numbers + 31, sizeof last, cudaMemcpyDeviceToHost);
  std::printf("%d\n", last);
}
