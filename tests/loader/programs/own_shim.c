/* Defines one driver function itself, and links the static library for the rest. */
#include <cuda.h>

CUresult cuCtxSynchronize(void) { return CUDA_ERROR_TIMEOUT; }

int main(void) {
  const int own = cuCtxSynchronize() == CUDA_ERROR_TIMEOUT;
  return own && cuInit(0) == CUDA_ERROR_NO_DEVICE ? 0 : 1;
}
