/* Uses the driver. It is built as a program and as a module, for each way of reaching the driver:
 * linked to it, to either of cudaload's libraries, and through the table. */
#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef THROUGH_TABLE
#include <cudaload/table.h>
#define CU(name) cudaload_get_table()->name
#else
#define CU(name) name
#endif

typedef CUresult (*Synchronize)(void);

/* Its address is taken in code, so that a program that is not position-independent has a stub. */
static Synchronize by_address(void) { return CU(cuCtxSynchronize); }

static int make_calls(int initialize) {
  Synchronize found = NULL;
  if (initialize) printf("cuInit gave %d\n", CU(cuInit)(0));
  printf("the first call gave %d\n", CU(cuCtxSynchronize)());
  printf("the second call gave %d\n", by_address()());
  printf("the look-up gave %d\n",
         CU(cuGetProcAddress)("cuCtxSynchronize", (void**)&found, 12000, 0, NULL));
  if (found != NULL) printf("what it found gave %d\n", found());
  return 0;
}

static int print_file(void) {
  char file[4096] = "";
  CU(cuDeviceGetName)(file, sizeof file, 0);
  return fputs(file, stdout) < 0;
}

int use(const char* task) {
  if (strcmp(task, "file") == 0) return print_file();
  if (strcmp(task, "file after chdir") == 0) return chdir("/") != 0 || print_file();
  return make_calls(strcmp(task, "calls") == 0);
}

#ifndef MODULE
int main(int argc, char** argv) {
  const char* plugin = getenv("OPEN_FIRST");
  if (plugin != NULL && dlopen(plugin, RTLD_NOW | RTLD_GLOBAL) == NULL) return 3;
  return argc == 2 ? use(argv[1]) : 2;
}
#endif
