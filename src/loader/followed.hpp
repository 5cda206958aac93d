// Which driver the process has or would get, found out without opening one.
#pragma once

#include "loader/binding.hpp"
#include "loader/settings.hpp"

namespace cudaload::loader {

struct Followed {
  bool declined = false;  ///< The driver is "none".
  bool simulated = false;
  bool named = false;  ///< Whether the program or the user chose its file.
  std::string path;    ///< Empty if there is none, or the simulator has yet to be found.
  std::string source;  ///< What has made it none or simulated, for messages.
};

Followed follow(const Library& driver, const platform::Host& host);

/// Its binding if it is loaded, or else null.
inline const Binding* loaded_binding(const Library* library) {
  const Binding* binding = library != nullptr ? library->binding.load() : nullptr;
  return binding != nullptr && binding->loaded() ? binding : nullptr;
}

}  // namespace cudaload::loader
