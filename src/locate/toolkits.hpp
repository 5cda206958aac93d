// Where NVIDIA's wheels, conda and the CUDA toolkit put their libraries.
#pragma once

#include "platform/host.hpp"

namespace cudaload::locate {

/// In that order. They come from the environment and from where the program and its libraries are,
/// and none depends on the working folder.
platform::Folders toolkit_folders(const platform::Host& host);

}  // namespace cudaload::locate
