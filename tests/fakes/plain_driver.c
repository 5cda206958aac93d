/* A driver in C, which even a static program can open. Its cuInit gives FAKE_INIT_RESULT. */
#include <stdlib.h>

#ifndef FAKE_VERSION
#define FAKE_VERSION 13000
#endif

#ifdef FAKE_MISSING_IMPORT
int nowhere_defined(void);
#endif

int cuDriverGetVersion(int* version) {
  *version = FAKE_VERSION;
  return 0;
}

int cuInit(unsigned flags) {
#ifdef FAKE_MISSING_IMPORT
  nowhere_defined();
#endif
  const char* result = getenv("FAKE_INIT_RESULT");
  return result != NULL ? atoi(result) : (int)flags;
}
