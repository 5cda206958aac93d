// Takes the PTX out of a fatbin.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cudaload::sim::ptx::parse {

/// Whether an image starts as a cubin, a fatbin, or the wrapper that nvcc puts around a fatbin.
/// It reads no further than the first zero byte.
bool is_binary(const char* image);

bool is_fatbin(std::string_view image);

/// The fatbin that an image is or wraps, as long as its header says. Empty for any other image.
std::string_view fatbin_at(const char* image);

/// The PTX for the newest architecture that is not above `architecture`, such as 90, if there is
/// any; or all the modules that `bundle` was given. Throws `Error` if the fatbin is damaged.
std::vector<std::string> ptx_in(std::string_view fatbin, unsigned architecture);

/// A fatbin of modules that are to be linked together. Only the simulator can load it.
std::string bundle(const std::vector<std::string_view>& modules);

}  // namespace cudaload::sim::ptx::parse
