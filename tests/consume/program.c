/* A program that knows nothing of cudaload. */
#include <cuda.h>
#include <stdio.h>

int main(void) {
  int version = -1;
  if (cuDriverGetVersion(&version) != CUDA_SUCCESS) return 1;
  printf("driver %d\n", version);
  return 0;
}
