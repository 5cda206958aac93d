/* Measures one thing about one library, and prints the seconds that it took. With no argument it
 * does nothing. It is built once for each library and each way of linking it. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "clock.h"

static unsigned first;

#ifdef FOR_nvml
int nvmlInit_v2(void);
int nvmlDeviceGetCount_v2(unsigned* count);
#define START() nvmlInit_v2()
#define TRIVIAL nvmlDeviceGetCount_v2
#define SYMBOL "nvmlDeviceGetCount_v2"
#define ARGUMENTS (&first)
#define LIBRARY CUDALOAD_LIBRARY_NVML
#else
static unsigned second;
int nvrtcVersion(unsigned* major, unsigned* minor);
int nvJitLinkVersion(unsigned* major, unsigned* minor);
#define START() 0
#define ARGUMENTS (&first, &second)
#ifdef FOR_nvrtc
#define TRIVIAL nvrtcVersion
#define SYMBOL "nvrtcVersion"
#define LIBRARY CUDALOAD_LIBRARY_NVRTC
#else
#define TRIVIAL nvJitLinkVersion
#define SYMBOL "nvJitLinkVersion"
#define LIBRARY CUDALOAD_LIBRARY_NVJITLINK
#endif
#endif

static int by_name(int count) {
  int result = 0;
  for (int i = 0; i < count; ++i) result = TRIVIAL ARGUMENTS;
  return result == 0;
}

static int by_dlsym(int count) {
  void* library = dlopen(FILE_NAME, RTLD_NOW);
  void* found = NULL;
  for (int i = 0; i < count && library != NULL; ++i) found = dlsym(library, SYMBOL);
  return found != NULL;
}

static int open_directly(int count) { return count == 1 && dlopen(FILE_NAME, RTLD_NOW) != NULL; }

#ifndef AS_direct
#include <cudaload/cudaload.h>

/* A table's member holds the same address. */
static int by_pointer(int count) {
  __typeof__(&TRIVIAL) function = NULL;
  *(void**)&function = cudaload_symbol(SYMBOL);
  int result = 0;
  for (int i = 0; i < count; ++i) result = function ARGUMENTS;
  return result == 0;
}

static int by_symbol(int count) {
  void* found = NULL;
  for (int i = 0; i < count; ++i) found = cudaload_symbol(SYMBOL);
  return found != NULL;
}

static int load(int count) {
  cudaload_options options = {0};
  options.library = LIBRARY;
  return count == 1 && cudaload_load(13000, &options)->usable;
}
#endif

static const struct {
  const char* name;
  int (*run)(int count);
  int count;
} measures[] = {
    {"call", by_name, 50000},       {"dlsym", by_dlsym, 5000},   {"dlopen", open_directly, 1},
#ifndef AS_direct
    {"pointer", by_pointer, 50000}, {"symbol", by_symbol, 5000}, {"load", load, 1},
#endif
};

int main(int argc, char** argv) {
  for (size_t i = 0; argc == 2 && i < sizeof measures / sizeof *measures; ++i) {
    const int count = measures[i].count;
    if (strcmp(argv[1], measures[i].name) != 0) continue;
    if (count > 1 && START() != 0) return 1;
    double best = now(); /* The first reading pages the clock in. */
    for (int round = 0; round < (count > 1 ? 4 : 1); ++round) {
      const double start = now();
      if (measures[i].run(count) == 0) return 1;
      const double each = (now() - start) / count;
      best = round == 0 || each < best ? each : best;
    }
    printf("%g\n", best);
    return 0;
  }
  return argc != 1;
}
