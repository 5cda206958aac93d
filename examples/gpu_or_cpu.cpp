// Squares numbers on the GPU, or on the CPU while saying why. One binary does either.
#include <cstdio>
#include <cudaload/cudaload.hpp>
#include <numeric>
#include <vector>

#include "square_ptx.h"

namespace {

CUresult square_on_gpu(std::vector<unsigned>& numbers) {
  const std::size_t bytes = numbers.size() * sizeof numbers[0];
  CUdevice device = 0;
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  CUdeviceptr data = 0;
  void* argument = &data;

  CUresult result = CUDA_SUCCESS;
  const auto ok = [&result](CUresult step) { return (result = step) == CUDA_SUCCESS; };
  if (!ok(cuDeviceGet(&device, 0)) || !ok(cuDevicePrimaryCtxRetain(&context, device)))
    return result;
  const auto count = static_cast<unsigned>(numbers.size());
  if (ok(cuCtxSetCurrent(context)) && ok(cuModuleLoadData(&module, square_ptx)) &&
      ok(cuModuleGetFunction(&kernel, module, "square")) && ok(cuMemAlloc(&data, bytes)) &&
      ok(cuMemcpyHtoD(data, numbers.data(), bytes)) &&
      ok(cuLaunchKernel(kernel, 1, 1, 1, count, 1, 1, 0, nullptr, &argument, nullptr))) {
    result = cuMemcpyDtoH(numbers.data(), data, bytes);
  }
  if (data != 0) cuMemFree(data);
  if (module != nullptr) cuModuleUnload(module);
  cuDevicePrimaryCtxRelease(device);
  return result;
}

}  // namespace

int main() {
  std::vector<unsigned> numbers(100);
  std::iota(numbers.begin(), numbers.end(), 1U);

  const auto cuda = cudaload::init(CUDA_VERSION);
  if (!cuda) {
    std::printf("Using the CPU. %s\n", cuda.message());
    for (unsigned& number : numbers) number *= number;
  } else if (const CUresult result = square_on_gpu(numbers); result != CUDA_SUCCESS) {
    std::fprintf(stderr, "The GPU failed with error %d.\n", result);
    return 1;
  } else {
    std::printf("Using the %s. %s\n", cuda.simulated() ? "simulator" : "GPU", cuda.message());
  }
  std::printf("The squares of 1 to 100 add up to %u.\n",
              std::accumulate(numbers.begin(), numbers.end(), 0U));
}
