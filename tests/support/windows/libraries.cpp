#include "support/libraries.hpp"

#include <catch2/catch_test_macros.hpp>

#include "platform/windows/win32.hpp"

namespace test {

using cudaload::platform::widen;

void* open_library(const std::string& path) {
  void* library = LoadLibraryW(widen(path).c_str());
  if (library == nullptr) FAIL(path << ": Win32 error " << GetLastError());
  return library;
}

void close_library(void* library) { FreeLibrary(static_cast<HMODULE>(library)); }

bool can_open(const std::string& name) { return LoadLibraryW(widen(name).c_str()) != nullptr; }

bool is_loaded(const std::string& path) { return GetModuleHandleW(widen(path).c_str()) != nullptr; }

void* find_symbol(void* library, const std::string& name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name.c_str()));
}

}  // namespace test
