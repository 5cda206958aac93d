/* Plain driver-API code that knows nothing of cudaload. It only links it instead of libcuda. */
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

#include "square_ptx.h"

enum { count = 256 };

static void check(CUresult result) {
  const char* text = NULL;
  if (result == CUDA_SUCCESS) return;
  cuGetErrorString(result, &text);
  printf("CUDA error %d: %s\n", result, text);
  exit(result == CUDA_ERROR_NO_DEVICE ? EXIT_SUCCESS : EXIT_FAILURE);
}

int main(void) {
  unsigned numbers[count];
  for (unsigned i = 0; i < count; ++i) numbers[i] = i;

  CUdevice device = 0;
  CUcontext context = NULL;
  check(cuInit(0));
  check(cuDeviceGet(&device, 0));
  check(cuDevicePrimaryCtxRetain(&context, device));
  check(cuCtxSetCurrent(context));

  CUmodule module = NULL;
  CUfunction kernel = NULL;
  check(cuModuleLoadData(&module, square_ptx));
  check(cuModuleGetFunction(&kernel, module, "square"));

  CUdeviceptr data = 0;
  void* arguments[] = {&data};
  check(cuMemAlloc(&data, sizeof numbers));
  check(cuMemcpyHtoD(data, numbers, sizeof numbers));
  check(cuLaunchKernel(kernel, 1, 1, 1, count, 1, 1, 0, NULL, arguments, NULL));
  check(cuMemcpyDtoH(numbers, data, sizeof numbers));
  check(cuMemFree(data));
  check(cuModuleUnload(module));
  check(cuDevicePrimaryCtxRelease(device));

  unsigned sum = 0;
  for (unsigned i = 0; i < count; ++i) sum += numbers[i];
  printf("The squares below %d add up to %u.\n", count, sum);
  return EXIT_SUCCESS;
}
