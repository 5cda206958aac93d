/* The dynamic linker asks an auditor about each file name before it searches any folder, so this
 * works whatever run path a program has, and loads nothing into a program that asks for nothing.
 *
 * - A name that is in this library's folder, such as libcuda.so.1, means that facade.
 * - A facade needs a placeholder such as libcudaload_real_CUDA.so. That means the file that
 *   CUDALOAD_REAL_CUDA names, if cudaload-run has found one.
 * - The driver's compilers come from the driver's folder, and not from another release's. */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "run/libraries.h"

/* Copies, since a program may overwrite its environment. */
static struct {
  const char* variable;
  const char* placeholder;
  char path[PATH_MAX];
} real[] = {
#define CUDALOAD_REAL(key, library) {"CUDALOAD_REAL_" #key, "libcudaload_real_" #key ".so", ""},
    CUDALOAD_RUN_LIBRARIES(CUDALOAD_REAL)
#undef CUDALOAD_REAL
};
enum { real_count = sizeof real / sizeof *real };

static char own_path[PATH_MAX];

static void keep(char* copy, const char* path) {
  if (path != NULL && strlen(path) < PATH_MAX) memcpy(copy, path, strlen(path) + 1);
}

/* The file of that name in the folder of another, or null. The dynamic linker holds its lock until
 * it has used the answer. */
static char* beside(const char* other, const char* name) {
  static char path[PATH_MAX];
  const char* slash = strrchr(other, '/');
  if (slash == NULL) return NULL;
  const int length = snprintf(path, sizeof path, "%.*s/%s", (int)(slash - other), other, name);
  return length < PATH_MAX && access(path, F_OK) == 0 ? path : NULL;
}

static int is_compiler(const char* name) {
  static const char* const starts[] = {"libnvidia-ptxjitcompiler.", "libnvidia-nvvm",
                                       "libnvidia-gpucomp.", "libnvidia-tileiras.",
                                       "libnvidia-pkcs11"};
  for (size_t i = 0; i < sizeof starts / sizeof *starts; ++i) {
    if (strncmp(name, starts[i], strlen(starts[i])) == 0) return 1;
  }
  return 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-non-const-parameter)
 */
unsigned la_version(unsigned version) {
  Dl_info own;
  if (dladdr(own_path, &own) != 0) keep(own_path, own.dli_fname);
  for (int i = 0; i < real_count; ++i) keep(real[i].path, secure_getenv(real[i].variable));
  return version < LAV_CURRENT ? version : LAV_CURRENT;
}

char* la_objsearch(const char* name, uintptr_t* cookie, unsigned flag) {
  (void)cookie;
  if (flag != LA_SER_ORIG || strncmp(name, "lib", 3) != 0 || strchr(name, '/') != NULL)
    return (char*)name;
  for (int i = 0; i < real_count; ++i) {
    /* A driver that an upgrade has removed since must not keep a program from starting. */
    if (strcmp(name, real[i].placeholder) == 0 && access(real[i].path, F_OK) == 0)
      return real[i].path;
  }
  char* found = beside(is_compiler(name) ? real[0].path : own_path, name);
  return found != NULL ? found : (char*)name;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-non-const-parameter)
 */
