// Picks the file to use for a library, and opens it.
#pragma once

#include <string>

#include "locate/attempt.hpp"

namespace cudaload::locate {

/// The first usable one of the files that are in the process already.
Found search_loaded(const Wanted& wanted);

/// The file that a program would get by linking to the library, unless that cannot work; then the
/// next that can. One whose release is outdated is taken only if nothing else is usable, so that
/// `cuInit` gets to say what is wrong.
Found search(const Wanted& wanted, const platform::Host& host);

/// Exactly that file, or the file of the wanted name in that folder. A usable file of the same name
/// that is in the process already is a conflict.
Found open_exactly(const std::string& path, const Wanted& wanted, const platform::Host& host);

/// The absolute path of the file that open_exactly() would open.
std::string exact_path(const std::string& path, const std::string& name);

}  // namespace cudaload::locate
