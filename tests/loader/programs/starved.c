/* Makes its first call with too little of something, then again with enough, and prints what each
 * gave: starved descriptors | address-space | allocation N */
#include <cuda.h>
#include <cudaload/cudaload.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming) */
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* old, size_t size);
/* NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming) */

static long until_failure = -1;

static int fails(void) {
  if (until_failure < 0 || until_failure-- > 0) return 0;
  errno = ENOMEM;
  return 1;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void* malloc(size_t size) { return fails() ? NULL : __libc_malloc(size); }
void* calloc(size_t count, size_t size) { return fails() ? NULL : __libc_calloc(count, size); }
void* realloc(void* old, size_t size) { return fails() ? NULL : __libc_realloc(old, size); }
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static int version(void) {
  int found = -1;
  cuDriverGetVersion(&found);
  return found;
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const int resource = strcmp(argv[1], "descriptors") == 0 ? RLIMIT_NOFILE : RLIMIT_AS;
  struct rlimit plenty;
  getrlimit(resource, &plenty);
  struct rlimit little = plenty;
  if (argc == 3) {
    until_failure = atol(argv[2]);
  } else {
    little.rlim_cur = resource == RLIMIT_NOFILE ? 3 : 48 << 20;
  }
  setrlimit(resource, &little);

  const int first = version();
  const int was_starved = until_failure < 0;
  until_failure = -1;
  const char* why = cudaload_explain(CUDA_ERROR_NOT_INITIALIZED);
  const char* reason = argc == 3 ? "" : cudaload_reason_name(cudaload_load(0, NULL)->reason);
  setrlimit(resource, &plenty);
  printf("%d\n%s\n%s\n%d\n", first, why != NULL ? why : "", reason, version());
  printf("%s\n%s\n", cudaload_load(0, NULL)->driver_path, was_starved ? "starved" : "fed");
  return 0;
}
