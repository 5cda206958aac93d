// Makes a library look older or incomplete.
#pragma once

#include "layers/layer.hpp"

namespace cudaload::layers {

/// Takes away what is hidden, and what is newer than the cap.
Table limits(const Table& below, const Loaded& library);

/// Has cuDriverGetVersion give at most the cap.
Table capped_driver_version(const Table& below, const Loaded& driver);

}  // namespace cudaload::layers
