// Picks the file to use for a library that comes with the toolkit, and opens it. Unlike the driver,
// such a library may be installed in many releases, and a process may hold several.
#pragma once

#include <string>

#include "locate/attempt.hpp"
#include "locate/fit.hpp"

namespace cudaload::locate {

struct Choice {
  Judge judge = nullptr;   ///< If it is null, the first usable file is taken.
  const char* title = "";  ///< Such as "NVRTC".
  Needs needs{};
};

/// The first file that suits, or else the one that suits best: of those in the process, on the
/// dynamic linker's path and in the library's homes. The working folder is never searched.
Found choose(const Wanted& wanted, const platform::Host& host, const Choice& choice);

/// Exactly that file, or the one in that folder that suits best.
Found choose_at(const std::string& path, const Wanted& wanted, const platform::Host& host,
                const Choice& choice);

}  // namespace cudaload::locate
