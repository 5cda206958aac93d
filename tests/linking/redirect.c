/* Answers the name in REDIRECT_FROM with the file in REDIRECT_TO, as a hook of dlopen and as an
 * auditor. With AUDIT_CALLS, the auditor also takes the calls of cuInit. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

static const char* redirected(const char* name) {
  const char* from = getenv("REDIRECT_FROM");
  return name != NULL && from != NULL && strcmp(name, from) == 0 ? getenv("REDIRECT_TO") : name;
}

#ifndef AUDITOR

void* dlopen(const char* file, int mode) {
  void* (*real)(const char*, int) = NULL;
  *(void**)&real = dlsym(RTLD_NEXT, "dlopen");
  return real(redirected(file), mode);
}

#else

static int (*real_init)(unsigned);

static int init(unsigned flags) { return real_init(flags) + 1000; }

/* NOLINTBEGIN(readability-non-const-parameter, readability-inconsistent-declaration-parameter-name)
 */
unsigned la_version(unsigned version) { return version; }

char* la_objsearch(const char* name, uintptr_t* cookie, unsigned flag) {
  (void)cookie, (void)flag;
  return (char*)redirected(name);
}

unsigned la_objopen(struct link_map* map, Lmid_t space, uintptr_t* cookie) {
  (void)map, (void)space, (void)cookie;
  return getenv("AUDIT_CALLS") != NULL ? LA_FLG_BINDTO | LA_FLG_BINDFROM : 0;
}

uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned index, uintptr_t* from, uintptr_t* to,
                       unsigned* flags, const char* name) {
  (void)index, (void)from, (void)to, (void)flags;
  if (strcmp(name, "cuInit") != 0) return symbol->st_value;
  memcpy(&real_init, &symbol->st_value, sizeof real_init);
  return (uintptr_t)init;
}
/* NOLINTEND(readability-non-const-parameter, readability-inconsistent-declaration-parameter-name)
 */

#endif
