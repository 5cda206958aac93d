// A driver's release number, such as 580.95.05, which its library and kernel module must share.
#pragma once

#include <string>
#include <string_view>

namespace cudaload::locate {

/// The release in a name such as "/x/libcuda.so.580.95.05", or "". Jetson's ".so.1.1" has none.
std::string release_in_name(std::string_view path);

/// The release that follows `marker` in a file, for a copy that has lost its name; or "".
std::string release_in_file(const std::string& path, const char* marker);

/// Negative, zero or positive as `a` is older than, equal to or newer than `b`. Zero if either is
/// unknown.
int compare_releases(std::string_view a, std::string_view b);

}  // namespace cudaload::locate
