// A host with no cudaload of its own. The first plugin keeps an error. Each of the others is loaded
// before its forerunner is unloaded, and only the last makes a call: it prints the error's code.
#include <dlfcn.h>

#include <cstdio>
#include <string_view>

int main(int count, char** arguments) {
  if (count < 4) return 2;
  void* plugin = dlopen(arguments[2], RTLD_NOW);
  const bool early = std::string_view(arguments[1]) == "early";
  void* next = early ? dlopen(arguments[3], RTLD_NOW) : nullptr;
  if (plugin == nullptr) return 2;
  reinterpret_cast<void (*)()>(dlsym(plugin, "keep_error"))();
  for (int i = 3; i < count; ++i) {
    if (next == nullptr) next = dlopen(arguments[i], RTLD_NOW);
    dlclose(plugin);
    if (next == nullptr || dlopen(arguments[i - 1], RTLD_NOW | RTLD_NOLOAD) != nullptr) return 2;
    plugin = next;
    next = nullptr;
  }
  std::printf("%d", reinterpret_cast<int (*)()>(dlsym(plugin, "take_code"))());
}
