/* Prints the path of the driver that it gets. With an argument, only if it runs as set-uid. */
#include <cudaload/cudaload.h>
#include <stdio.h>
#include <sys/auxv.h>

int main(int argc, char** argv) {
  (void)argv;
  if (argc > 1 && getauxval(AT_SECURE) == 0) return 4;
  fputs(cudaload_load(0, NULL)->driver_path, stdout);
  return 0;
}
