/* Opens modules as an interpreter does, and runs the last: host TASK [GLOBAL_MODULE...] MODULE. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  void* module = NULL;
  for (int i = 2; i < argc; ++i) {
    module = dlopen(argv[i], RTLD_NOW | (i + 1 < argc ? RTLD_GLOBAL : RTLD_LOCAL));
    if (module == NULL) return fputs(dlerror(), stderr) >= 0;
  }
  int (*use)(const char*) = NULL;
  if (module != NULL) *(void**)&use = dlsym(module, "use");
  return use != NULL ? use(argv[1]) : 2;
}
