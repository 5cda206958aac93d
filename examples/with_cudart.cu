// The runtime API and the driver API in one program, sharing a context and memory.
#include <cuda_runtime.h>

#include <cstdio>
#include <cudaload/cudaload.hpp>
#include <numeric>
#include <vector>

__global__ void add_index(unsigned* data) { data[threadIdx.x] += threadIdx.x; }

int main() {
  // Before any runtime call, so that cudart gets the driver that cudaload chose.
  const auto cuda = cudaload::init();
  if (!cuda) {
    std::printf("No GPU (cudart: %s). %s\n", cudaGetErrorName(cudaFree(nullptr)), cuda.message());
    return 0;
  }

  constexpr unsigned count = 256;
  std::vector<unsigned> numbers(count);
  unsigned* data = nullptr;
  bool ok = cudaMalloc(&data, count * sizeof *data) == cudaSuccess;
  const auto address = reinterpret_cast<CUdeviceptr>(data);
  ok = ok && cuMemsetD32(address, 1, count) == CUDA_SUCCESS;
  if (ok) add_index<<<1, count>>>(data);
  ok = ok && cudaGetLastError() == cudaSuccess;
  ok = ok && cuMemcpyDtoH(numbers.data(), address, count * sizeof *data) == CUDA_SUCCESS;
  ok = cudaFree(data) == cudaSuccess && ok;

  std::printf("1 to %u add up to %u.\n", count,
              std::accumulate(numbers.begin(), numbers.end(), 0U));
  return ok ? 0 : 1;
}
