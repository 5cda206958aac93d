// The symbols that compiled code leaves for others to define.
#pragma once

#include <string>
#include <vector>

namespace cudaload::info {

/// Reads an ELF program, shared library or object file, or an archive of object files. Throws
/// std::runtime_error if the file is damaged, or if this build has no libelf.
std::vector<std::string> imports_of(const std::string& path);

}  // namespace cudaload::info
