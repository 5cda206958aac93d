/* Repeats one kind of trivial call, and prints the seconds that each took. It is built once for
 * each way of reaching the driver. */
#include <cuda.h>
#include <cudaload/table.h>
#include <stdio.h>
#include <string.h>

#include "clock.h"

static int by_name(int count) {
  int version = 0;
  for (int i = 0; i < count; ++i) cuDriverGetVersion(&version);
  return version;
}

static const char* const names[] = {"cuMemAlloc", "cuLaunchKernel", "cuStreamWaitEvent", "cuInit"};

static int look_up(int count) {
  void* function = NULL;
#if CUDA_VERSION >= 12000
  for (int i = 0; i < count; ++i) cuGetProcAddress(names[i % 4], &function, 12000, 0, NULL);
#else
  for (int i = 0; i < count; ++i) cuGetProcAddress(names[i % 4], &function, 11080, 0);
#endif
  return function != NULL;
}

#ifdef WITH_CUDALOAD
static int has(int count) {
  const cudaload_status* cuda = cudaload_load(0, NULL);
  int found = 0;
  for (int i = 0; i < count; ++i) found = cudaload_has(cuda, names[i % 4]);
  return found;
}

static int through_table(int count) {
  const cudaload_table* table = cudaload_get_table();
  int version = 0;
  for (int i = 0; i < count; ++i) table->cuDriverGetVersion(&version);
  return version;
}

static int with_no_driver(int count) {
  cudaload_options options = {0};
  options.driver = "none";
  cudaload_load(0, &options);
  CUresult result = CUDA_SUCCESS;
  for (int i = 0; i < count; ++i) result = cuCtxSynchronize();
  return result == CUDA_ERROR_NOT_INITIALIZED;
}
#endif

static const struct {
  const char* name;
  int (*run)(int count);
} loops[] = {
    {"call", by_name}, {"look-up", look_up},
#ifdef WITH_CUDALOAD
    {"has", has},      {"table", through_table}, {"no-driver", with_no_driver},
#endif
};

int main(int argc, char** argv) {
  enum { count = 50000, rounds = 4 };
  for (size_t i = 0; argc == 2 && i < sizeof loops / sizeof *loops; ++i) {
    if (strcmp(argv[1], loops[i].name) != 0) continue;
    double best = 1;
    for (int round = 0; round < rounds; ++round) {
      const double start = now();
      if (loops[i].run(count) == 0) return 1;
      const double each = (now() - start) / (double)count;
      best = each < best ? each : best;
    }
    printf("%g\n", best);
    return 0;
  }
  return 1;
}
