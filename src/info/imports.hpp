// The symbols that compiled code leaves for others to define, and those that it defines for them.
#pragma once

#include <string>
#include <vector>

namespace cudaload::info {

struct Linkage {
  std::vector<std::string> imports;
  std::vector<std::string> exports;
};

/// Reads an ELF program, shared library or object file, or an archive of object files. Throws
/// std::runtime_error if the file is damaged, or if this build has no libelf.
Linkage linkage_of(const std::string& path);

}  // namespace cudaload::info
