/* Replaces dlsym, as GPU sharing tools do, to hand out its own cuCtxSynchronize. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <string.h>

static int hooked(void) { return 4242; }

void* dlsym(void* restrict handle, const char* restrict name) {
  void* (*real)(void*, const char*) = NULL;
  *(void**)&real = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
  int (*function)(void) = hooked;
  return strcmp(name, "cuCtxSynchronize") == 0 ? *(void**)&function : real(handle, name);
}
