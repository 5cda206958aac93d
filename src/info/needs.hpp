// cudaload-info --needs: the oldest driver that serves a program's symbols.
#pragma once

#include "info/facts.hpp"
#include "info/symbols.hpp"

namespace cudaload::info {

/// Other libraries' symbols are ignored. Throws std::runtime_error if the symbols are of compiled
/// files and none is the driver's, which does not show that any driver will do.
Json describe_needs(const Symbols& symbols);

}  // namespace cudaload::info
