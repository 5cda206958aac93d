// NVENC refuses a program whose header is newer than the driver, with a code that does not say so.
#pragma once

#include "layers/layer.hpp"

namespace cudaload::layers {

/// Notes both versions when NvEncodeAPICreateInstance refuses the caller's.
Table encode_version(const Table& below, const Loaded& encoder);

}  // namespace cudaload::layers
