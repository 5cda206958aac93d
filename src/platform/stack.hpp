// Where in its code a thread is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace cudaload::platform {

/// The return addresses on this thread's stack, from the innermost outwards.
std::vector<std::uintptr_t> callers(std::size_t most);

struct Place {
  std::string module;         ///< Its file; empty if the address is in none that is loaded.
  std::uintptr_t offset = 0;  ///< The address as that file counts it.
  std::string function;       ///< Its symbol; empty if the file does not say.
};

/// The call that each return address follows.
std::vector<Place> places_of(const std::vector<std::uintptr_t>& addresses);

/// A C++ symbol as its source has it. Any other name stays as it is.
std::string demangled(const std::string& symbol);

}  // namespace cudaload::platform
