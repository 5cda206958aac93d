/* Does one thing that a process can do only once, and prints the seconds that it took. */
#include <cudaload/cudaload.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "clock.h"

static double start;

static int call(void* library, const char* name, void* argument) {
  int (*function)(void*) = NULL;
  *(void**)&function = library != NULL ? dlsym(library, name) : NULL;
  return function != NULL && function(argument) == 0;
}

static int count_with_nvml(void) {
  void* nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  unsigned count = 0;
  start = now();
  return call(nvml, "nvmlInit_v2", NULL) && call(nvml, "nvmlDeviceGetCount_v2", &count);
}

static int run(const char* what) {
  if (strcmp(what, "dlopen") == 0) return dlopen("libcuda.so.1", RTLD_NOW) != NULL;
  if (strcmp(what, "cuInit") == 0) return call(dlopen("libcuda.so.1", RTLD_NOW), "cuInit", NULL);
  if (strcmp(what, "load") == 0) return cudaload_load(0, NULL)->usable;
  if (strcmp(what, "init") == 0) return cudaload_init(0, NULL)->usable;
  if (strcmp(what, "no-driver") == 0) return cudaload_init(0, NULL)->driver_version == 0;
  if (strcmp(what, "probe") == 0) return cudaload_probe(NULL) == CUDALOAD_GPU_YES;
  return strcmp(what, "nvml") == 0 && count_with_nvml();
}

int main(int argc, char** argv) {
  now(); /* The first reading pages the clock in. */
  start = now();
  if (argc != 2 || !run(argv[1])) return 1;
  printf("%.9f\n", now() - start);
  return 0;
}
