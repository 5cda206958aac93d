// Why a GPU would not take a module or a context.
#pragma once

#include <string>

#include "layers/layer.hpp"

namespace cudaload::layers {

/// Notes what an image holds when loading it fails, while the caller still has it.
Table module_failure(const Table& below, const Loaded& driver);

/// The diagnosis of a result from the GPUs' properties alone; empty if there is none. For a driver
/// that has this layer.
std::string diagnose_device(int result);

}  // namespace cudaload::layers
