#include <cuda.h>
#include <cudaload/hooks.h>

static CUresult counted(CUdeviceptr* pointer, size_t bytes) {
  *(size_t*)cudaload_hook_user() += bytes;
  return CUDALOAD_NEXT(cuMemAlloc)(pointer, bytes + 1);
}

cudaload_hook* count_bytes_in_c(size_t* total) {
  return CUDALOAD_ADD_HOOK(cuMemAlloc, counted, total);
}
