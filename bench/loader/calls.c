/* A loop of trivial calls. It is built once for each way of reaching the driver. */
#include <cuda.h>
#include <cudaload/table.h>

int call_by_name(int count);
int call_by_name(int count) {
  int version = 0;
  for (int i = 0; i < count; ++i) cuDriverGetVersion(&version);
  return version;
}

int look_up(int count);
int look_up(int count) {
  static const char* const names[] = {"cuMemAlloc", "cuLaunchKernel", "cuStreamWaitEvent",
                                      "cuInit"};
  void* function = NULL;
#if CUDA_VERSION >= 12000
  for (int i = 0; i < count; ++i) cuGetProcAddress(names[i % 4], &function, 12000, 0, NULL);
#else
  for (int i = 0; i < count; ++i) cuGetProcAddress(names[i % 4], &function, 11080, 0);
#endif
  return function != NULL;
}

#ifdef WITH_CUDALOAD
int call_through_table(int count);
int call_through_table(int count) {
  const cudaload_table* table = cudaload_get_table();
  int version = 0;
  for (int i = 0; i < count; ++i) table->cuDriverGetVersion(&version);
  return version;
}

int call_with_no_driver(int count);
int call_with_no_driver(int count) {
  cudaload_options options = {0};
  options.driver = "none";
  cudaload_load(0, &options);
  CUresult result = CUDA_SUCCESS;
  for (int i = 0; i < count; ++i) result = cuCtxSynchronize();
  return result == CUDA_ERROR_NOT_INITIALIZED;
}
#endif
