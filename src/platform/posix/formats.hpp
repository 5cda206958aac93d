// Readers for the files that the search looks into. They accept any bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/host.hpp"
#include "platform/library.hpp"

namespace cudaload::platform {

/// Copies part of a file; false if the file does not have all of it.
using ReadAt = std::function<bool(std::uint64_t offset, void* into, std::size_t bytes)>;

/// Finds what would make the dynamic linker refuse a file, or crash on it.
Fault check_elf(std::uint64_t file_size, const ReadAt& read);

/// The paths that the contents of ld.so.cache have for a name or pattern, the best first. Those
/// that are meant for other processors are left out.
std::vector<std::string> find_in_linker_cache(std::string_view cache, std::string_view wanted,
                                              const Subfolders& subfolders);

/// The release in the contents of /proc/driver/nvidia/version, or "".
std::string parse_kernel_release(std::string_view text);

}  // namespace cudaload::platform
