/* A driver that programs can be linked to. It prints each call, and tells which file it is. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#ifdef STUB
enum { answer = 34 };
#else
enum { answer = 0 };
#endif

#ifdef DEPENDENT
int fake_dependency(void);
int cuProfilerStart(void) { return fake_dependency(); }
#endif

int cuDriverGetVersion(int* version) {
  if (answer == 0) *version = 13000;
  return answer;
}

int cuInit(unsigned flags) {
  printf("driver: cuInit %u\n", flags);
  return answer;
}

int cuCtxSynchronize(void) {
  puts("driver: cuCtxSynchronize");
  return answer;
}

int cuDeviceGetName(char* name, int size, int device) {
  static const char anchor;
  Dl_info own = {0};
  dladdr(&anchor, &own);
  snprintf(name, (size_t)size, "%s", own.dli_fname);
  return device;
}

int cuGetProcAddress_v2(const char* name, int (**function)(void), int version,
                        unsigned long long flags, int* status) {
  (void)version, (void)flags;
  *function = strcmp(name, "cuCtxSynchronize") == 0 ? cuCtxSynchronize : NULL;
  if (status != NULL) *status = *function == NULL;
  return answer;
}
