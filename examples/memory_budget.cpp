// Holds a program to a budget of GPU memory, with a hook on cuMemAlloc.
#include <atomic>
#include <cstdio>
#include <cudaload/cudaload.hpp>
#include <cudaload/hooks.hpp>

int main() {
  const auto cuda = cudaload::init();
  if (!cuda) return std::puts(cuda.message()) < 0 ? 1 : 0;

  std::atomic<std::size_t> asked{0};
  const cudaload::Hook budget =
      CUDALOAD_HOOK(cuMemAlloc, [&](auto next, CUdeviceptr* pointer, std::size_t bytes) {
        return (asked += bytes) > 3000000 ? CUDA_ERROR_OUT_OF_MEMORY : next(pointer, bytes);
      });

  CUcontext context = nullptr;
  if (cuDevicePrimaryCtxRetain(&context, 0) != CUDA_SUCCESS) return 1;
  cuCtxSetCurrent(context);
  int buffers = 0;
  for (CUdeviceptr memory = 0; cuMemAlloc(&memory, 1000000) == CUDA_SUCCESS;) ++buffers;
  std::printf("The budget ran out after %d buffers.\n", buffers);
  cuDevicePrimaryCtxRelease(0);
}
