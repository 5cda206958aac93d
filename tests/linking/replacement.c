/* A preloaded library that does the driver's work itself, as one for a remote GPU does. */
#include <stdio.h>

int cuDriverGetVersion(int* version) {
  *version = 12080;
  return 0;
}

int cuInit(unsigned flags) { return printf("replacement: cuInit %u\n", flags) < 0; }

int cuCtxSynchronize(void) { return puts("replacement: cuCtxSynchronize") < 0; }
