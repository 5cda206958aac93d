/* A driver with just enough behaviour for traced.cpp, and one function that no catalog has. */
#include <cuda.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char handles[3];

CUresult cuNewerThanAnyCatalog(int* answer) {
  *answer = 42;
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
  return flags == 0 && getenv("FAKE_NO_DEVICE") == NULL ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int* driverVersion) {
  *driverVersion = CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return ordinal >= 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetCount(int* count) {
  *count = 1;
  return CUDA_SUCCESS;
}

/* The address depends only on the size, so it is used again. */
CUresult cuMemAlloc(CUdeviceptr* dptr, size_t bytesize) {
  *dptr = 0x10000000 + bytesize;
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr) { return dptr != 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE; }

CUresult cuMemcpyDtoD(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount) {
  return dstDevice + srcDevice + ByteCount != 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuStreamCreate(CUstream* phStream, unsigned Flags) {
  *phStream = (CUstream)&handles[Flags % 2];
  return CUDA_SUCCESS;
}

/* As the real driver answers in an exit handler that is older than its own. */
CUresult cuStreamDestroy(CUstream hStream) {
  return hStream != NULL ? CUDA_ERROR_DEINITIALIZED : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuModuleGetFunction(CUfunction* hfunc, CUmodule hmod, const char* name) {
  *hfunc = (CUfunction)&handles[2];
  return hmod == NULL && name != NULL ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* NOLINTBEGIN(readability-non-const-parameter) */
CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction f, void** kernelParams,
                          void** extra) {
  return config != NULL && f != NULL && kernelParams == extra ? CUDA_SUCCESS
                                                              : CUDA_ERROR_INVALID_VALUE;
}
/* NOLINTEND(readability-non-const-parameter) */

/* It waits for good. */
CUresult cuEventSynchronize(CUevent hEvent) {
  while (hEvent == NULL) sleep(1);
  return CUDA_SUCCESS;
}

/* It ends the process with no chance to write anything more. */
CUresult cuStreamSynchronize(CUstream hStream) { _Exit(hStream == NULL ? 70 : 71); }

CUresult cuGetProcAddress(const char* symbol, void** pfn, int cudaVersion, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* symbolStatus) {
  CUresult (*newer)(int*) =
      strcmp(symbol, "cuNewerThanAnyCatalog") == 0 ? cuNewerThanAnyCatalog : NULL;
  memcpy(pfn, &newer, sizeof newer);
  if (symbolStatus != NULL)
    *symbolStatus =
        newer != NULL ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  return cudaVersion > 0 && flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
