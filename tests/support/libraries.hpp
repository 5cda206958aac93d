// Opens libraries behind cudaload's back.
#pragma once

#include <string>

namespace test {

/// Fails the test if the library does not load. It stays open unless closed.
void* open_library(const std::string& path);
void close_library(void* library);

/// Whether the system's own search finds a library of that name that loads. It stays open.
bool can_open(const std::string& name);

/// Whether the process has that file mapped.
bool is_loaded(const std::string& path);

void* find_symbol(void* library, const std::string& name);

template <typename Signature>
Signature* find_function(void* library, const std::string& name) {
  return reinterpret_cast<Signature*>(find_symbol(library, name));
}

}  // namespace test
