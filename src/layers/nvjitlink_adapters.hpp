// nvJitLink's header calls each function under its own release's suffix, so that an older library
// fails to link. The functions are the same in every release, and the library itself refuses an
// input or an option that is too new for it. So any variant can serve for any other.
#pragma once

#include "layers/layer.hpp"

namespace cudaload::layers {

/// `compiler` gives the version of the NVRTC that is in use, or 0.
Table nvjitlink_adapters(const Table& below, const Loaded& linker, int (*compiler)());

/// The oldest release that serves a slot.
int nvjitlink_adapted_since(Slot slot);

}  // namespace cudaload::layers
