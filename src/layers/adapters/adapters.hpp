// Adapters serve a newer entry point through an older one, for the arguments that it can take.
// docs/versions.md lists each with its condition.
#pragma once

#include "layers/layer.hpp"

namespace cudaload::layers::adapters {

Table layer(const Table& below, const Loaded& driver);

/// The oldest driver that serves a slot, natively or through adapters.
int adapted_since(Slot slot);

}  // namespace cudaload::layers::adapters
