/* A program that links a CUDA library and, run without arguments, never calls it. */
#include <cuda.h>

int main(int argc, char** argv) {
  (void)argv;
  return argc > 1 ? (int)cuInit(0) : 0;
}
