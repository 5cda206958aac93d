// Reads what device code declares of its kernels' parameters. Bad input gives nothing.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "runtime/state.hpp"

namespace cudaload::runtime {

using KernelVisitor = std::function<void(std::string_view name, const Parameters& parameters)>;

/// Zero-terminated PTX, or a cubin or fatbin that is known to be whole.
std::string_view whole_image(const char* image);

/// PTX has sizes and tells numbers apart, and a cubin has sizes. A fatbin has what those of its
/// parts have that are not compressed.
void read_image(std::string_view image, const KernelVisitor& visit);

/// A mangled name has the types, though not the sizes of classes.
std::optional<Parameters> read_mangled_name(const char* name);

}  // namespace cudaload::runtime
