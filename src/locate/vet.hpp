// Whether an opened library is what its name says. Nothing here initializes CUDA, so a library
// that fails can still be closed.
#pragma once

#include "platform/library.hpp"

namespace cudaload::locate {

struct Verdict {
  platform::Fault fault;
  int version = 0;  ///< The CUDA version that a driver serves.
  bool simulated = false;
};

using Vet = Verdict (*)(void* library);

Verdict vet_driver(void* library);
Verdict vet_video_decode(void* library);
Verdict vet_video_encode(void* library);

}  // namespace cudaload::locate
