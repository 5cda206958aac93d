/* A preloaded hook that prints each call that it sees. Macros choose how it gets them, and the
 * variable HOOK_FINDS how it finds the real functions. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#define FIRST_VERSION "GLIBC_2.2.5"
#else
#define FIRST_VERSION "GLIBC_2.17"
#endif

typedef int (*Synchronize)(void);

static void *real_init, *real_synchronize, *real_look_up;

static int finds(const char* how) {
  const char* value = getenv("HOOK_FINDS");
  return value != NULL && strcmp(value, how) == 0;
}

static void* real_dlsym(void* library, const char* name) {
  void* (*function)(void*, const char*) = NULL;
  *(void**)&function = dlvsym(RTLD_NEXT, "dlsym", FIRST_VERSION);
  void* volatile found = function(library, name); /* Not a tail call: RTLD_NEXT means after us. */
  return found;
}

static void* real(void** known, const char* name) {
  if (*known == NULL && !finds("at start")) {
    void* library = RTLD_NEXT;
    if (finds("by dlopen")) library = dlopen("libcuda.so.1", RTLD_NOW);
    if (finds("if loaded")) library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (library == NULL) abort();
    *known = real_dlsym(library, name);
  }
  return *known;
}

__attribute__((constructor)) static void start(void) {
  if (!finds("at start")) return;
  real_look_up = real_dlsym(RTLD_NEXT, "cuGetProcAddress_v2");
  real_init = real_dlsym(RTLD_NEXT, "cuInit");
  real_synchronize = real_dlsym(RTLD_NEXT, "cuCtxSynchronize");
}

static int synchronize(void) {
  Synchronize function = NULL;
  *(void**)&function = real(&real_synchronize, "cuCtxSynchronize");
  puts(NAME ": cuCtxSynchronize");
  return function() + 1000;
}

#ifdef EXPORTS
int cuCtxSynchronize(void) { return synchronize(); }

int cuInit(unsigned flags) {
  int (*function)(unsigned) = NULL;
  *(void**)&function = real(&real_init, "cuInit");
  puts(NAME ": cuInit");
  return function(flags);
}
#endif

#ifdef LOOK_UP
int cuGetProcAddress_v2(const char* name, Synchronize* found, int version, unsigned long long flags,
                        int* status) {
  int (*function)(const char*, Synchronize*, int, unsigned long long, int*) = NULL;
  *(void**)&function = real(&real_look_up, "cuGetProcAddress_v2");
  printf(NAME ": cuGetProcAddress %s\n", name);
  const int result = function(name, found, version, flags, status);
  if (result == 0 && strcmp(name, "cuCtxSynchronize") == 0) {
    memcpy(&real_synchronize, found, sizeof *found);
    *found = synchronize;
  }
  return result;
}
#endif

#ifdef DLSYM
/* A sanitizer's runtime calls this before its own strcmp works. */
static int is_synchronize(const char* name) {
  const char* wanted = "cuCtxSynchronize";
  while (*wanted != '\0' && *wanted == *name) ++wanted, ++name;
  return *wanted == *name;
}

void* dlsym(void* restrict handle, const char* restrict name) {
  if (!is_synchronize(name)) {
    void* (*function)(void*, const char*) = NULL;
    *(void**)&function = dlvsym(RTLD_NEXT, "dlsym", FIRST_VERSION);
    return function(handle, name); /* A tail call, so that the caller stays who it was. */
  }
  if (finds("from dlsym")) real_synchronize = real_dlsym(handle, name);
  Synchronize function = synchronize;
  return *(void**)&function;
}
#endif
