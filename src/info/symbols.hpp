// What cudaload-info --needs reads: compiled files, and lists of names.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace cudaload::info {

struct Symbols {
  std::set<std::string> names;    ///< Those that could be NVIDIA's.
  std::set<std::string> defined;  ///< Those that the program's own compiled files define.
  bool from_list = false;         ///< Whether any input was text.
};

/// An empty path, or "-", is standard input. Throws std::runtime_error for an input that cannot be
/// read, is empty or damaged, is of another format, or is text of more than 64 MiB.
Symbols read_symbols(const std::vector<std::string>& paths);

}  // namespace cudaload::info
