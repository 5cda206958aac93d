// cudaload-info --needs: the oldest driver that serves a list of symbols.
#pragma once

#include <istream>

#include "info/facts.hpp"

namespace cudaload::info {

/// Reads symbol names, such as the output of `nm -u`. Other libraries' symbols are ignored.
/// Throws std::runtime_error if the input cannot be read, is binary, or is longer than 64 MiB.
Json describe_needs(std::istream& input);

}  // namespace cudaload::info
