/* Uses the driver, and prints what it is told when it asks for NVML. */
#include <cuda.h>
#include <cudaload/cudaload.h>
#include <stdio.h>

int main(void) {
  cudaload_options options = {0};
  options.library = CUDALOAD_LIBRARY_NVML;
  puts(cudaload_load(0, &options)->message);
  return cudaload_init(CUDA_VERSION, NULL)->usable && cuInit(0) == CUDA_SUCCESS ? 0 : 1;
}
