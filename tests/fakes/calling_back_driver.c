/* A hook whose constructor calls CUDA, and so reaches the cudaload that is loading it. */
int cuCtxSynchronize(void);

static int result_while_loading = -1;

__attribute__((constructor)) static void call_back(void) {
  result_while_loading = cuCtxSynchronize();
}

int cuDriverGetVersion(int* version) {
  *version = 13000;
  return 0;
}

int cuInit(unsigned flags) { return (int)flags; }

int cuProfilerStart(void) { return result_while_loading; }
