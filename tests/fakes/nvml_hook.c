/* A preloaded hook that counts the calls of nvmlInit_v2, and passes each on. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <stddef.h>

static int calls;

int fake_hooked_calls(void) { return calls; }

int nvmlInit_v2(void) {
  int (*next)(void) = NULL;
  *(void**)&next = dlsym(RTLD_NEXT, "nvmlInit_v2");
  ++calls;
  return next != NULL ? next() : -1;
}
