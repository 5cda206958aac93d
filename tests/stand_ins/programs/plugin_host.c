/* Loads a plugin twice, unloading it in between, and prints what it says each time. */
#include <dlfcn.h>
#include <stdio.h>

static int ask(const char* path) {
  void* plugin = dlopen(path, RTLD_NOW);
  int (*version)(void) = NULL;
  if (plugin == NULL) return -1;
  *(void**)&version = dlsym(plugin, "plugin_version");
  const int answer = version();
  dlclose(plugin);
  return answer;
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const int first = ask(argv[1]);
  printf("%d %d\n", first, ask(argv[1]));
  return 0;
}
