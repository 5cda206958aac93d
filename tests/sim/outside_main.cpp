// Uses the driver before main, and from the destructors of thread-local and static objects.
#include <cuda.h>

#include <cstdio>

namespace {

struct Buffer {
  CUdeviceptr data = 0;

  void allocate() {
    CUcontext context = nullptr;
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxPushCurrent(context);
    cuMemAlloc(&data, 4);
    cuMemsetD32(data, 7, 1);
  }

  ~Buffer() {
    unsigned value = 0;
    cuMemcpyDtoH(&value, data, 4);
    std::printf("%u %d;", value, cuMemFree(data));
    cuCtxPopCurrent(nullptr);
    cuDevicePrimaryCtxRelease(0);
  }
};

// It is made before the driver loads, so it is destroyed after the driver's own static objects.
Buffer earliest;
const bool allocated = (earliest.allocate(), true);

}  // namespace

int main() {
  thread_local Buffer own;
  own.allocate();
  return allocated ? 0 : 1;
}
