/* Plain driver-API code that knows nothing of cudaload. With an argument, it has two bugs. */
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <cuda.h>
#include <stdio.h>

enum { count = 100 };

#define TRY(call)                               \
  do {                                          \
    const CUresult result = (call);             \
    if (result == CUDA_SUCCESS) break;          \
    printf("%s gave %d\n", #call, (int)result); \
    return 1;                                   \
  } while (0)

static int round_trip(int has_bugs) {
  unsigned numbers[count];
  CUdeviceptr first = 0;
  CUdeviceptr second = 0;
  unsigned sum = 0;
  for (unsigned i = 0; i < count; ++i) numbers[i] = i;
  TRY(cuMemAlloc(&first, sizeof numbers));
  TRY(cuMemAlloc(&second, sizeof numbers));
  TRY(cuMemcpyHtoD(first, numbers, sizeof numbers));
  TRY(cuMemcpyDtoD(second, first, sizeof numbers));
  TRY(cuMemsetD32(second, 1000, 1));
  TRY(cuMemcpyDtoH(numbers, second, sizeof numbers));
  TRY(cuMemFree(first));
  TRY(cuMemFree(has_bugs ? first : second));
  for (unsigned i = 0; i < count; ++i) sum += numbers[i];
  printf("sum %u\n", sum);
  return 0;
}

int main(int argc, char** argv) {
  CUcontext context = NULL;
  int devices = 0;
  (void)argv;
  TRY(cuInit(0));
  TRY(cuDeviceGetCount(&devices));
  TRY(cuDevicePrimaryCtxRetain(&context, devices - 1));
  TRY(cuCtxSetCurrent(context));
  if (round_trip(argc > 1) != 0) return 1;
  TRY(cuDevicePrimaryCtxRelease(devices - 1));
  printf("devices %d\n", devices);
  return 0;
}
