#include "support/libraries.hpp"

#include <dlfcn.h>

#include <catch2/catch_test_macros.hpp>

namespace test {

void* open_library(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW);
  if (library == nullptr) FAIL(dlerror());
  return library;
}

void close_library(void* library) { dlclose(library); }

bool can_open(const std::string& name) { return dlopen(name.c_str(), RTLD_NOW) != nullptr; }

bool is_loaded(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD);
  if (library != nullptr) dlclose(library);
  return library != nullptr;
}

void* find_symbol(void* library, const std::string& name) { return dlsym(library, name.c_str()); }

}  // namespace test
