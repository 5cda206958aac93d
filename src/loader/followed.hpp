// Which driver the process has or would get, found out without opening one.
#pragma once

#include <string>

#include "loader/library.hpp"

namespace cudaload::loader {

struct Followed {
  bool declined = false;  ///< The driver is "none".
  bool simulated = false;
  bool named = false;  ///< Whether the program or the user chose its file.
  std::string path;    ///< Empty if there is none, or the simulator has yet to be found.
  std::string source;  ///< What has made it none or simulated, for messages.
};

Followed follow(const Library& driver, const platform::Host& host);

}  // namespace cudaload::loader
