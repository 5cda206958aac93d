// These run only on the simulator, since a failed assertion faults a GPU.
#include <cassert>
#include <cstdio>

#include "sample.cuh"

SAMPLE(printing_1x2) {
  printf("%u: [%4d] [%-6x] %lld %.2f %.1e %c %s 100%%\n", thread(), -7, 255, 12345678901LL, 2.5,
         1000.0F, 'x', "text");
  out[thread()] = 1;
}

SAMPLE(asserting_1x2) { assert(thread() == 0); }
