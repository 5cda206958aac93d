// Newer NVML functions, served through older ones that do the same.
#pragma once

#include "layers/layer.hpp"

namespace cudaload::layers {

Table nvml_adapters(const Table& below, const Loaded& nvml);

/// The oldest CUDA whose driver serves a slot.
int nvml_adapted_since(Slot slot);

}  // namespace cudaload::layers
