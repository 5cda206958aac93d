/* cuew defines variables under the names of the driver's functions. Left in a build, they would
 * take the program's calls, and the first would crash. This makes the link fail instead, with a
 * second definition of cuewInit in a file whose name says what to do. */
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a link asks for, to get this file out of its archive. */
void cudaload_without_cuew(void) {}

/* Only a program that has dropped cuew.c but kept cuew.h gets here. */
int cuewInit(unsigned flags) {
  const int open_failed = -1;
  (void)flags;
  fputs(
      "cuewInit was called in a program that links cudaload. Include <cuda.h> instead of cuew.h, "
      "and call cudaload_load.\n",
      stderr);
  return open_failed;
}

#ifdef __cplusplus
}
#endif
