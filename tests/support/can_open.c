/* Prints the file that the dynamic linker opens for a name, or exits with 1. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

int main(int argc, char** argv) {
  void* library = argc == 2 ? dlopen(argv[1], RTLD_LAZY) : NULL;
  struct link_map* record = NULL;
  return library == NULL || dlinfo(library, RTLD_DI_LINKMAP, &record) != 0 ||
         fputs(record->l_name, stdout) < 0;
}
