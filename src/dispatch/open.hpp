// Turns a request into an open library, or into the reason that there is none.
#pragma once

#include "dispatch/binding.hpp"
#include "locate/search.hpp"

namespace cudaload::dispatch {

struct Opened {
  platform::Host host;
  locate::Found found;
  Limits limits;
  int version = 0;  ///< The CUDA version that the driver serves under the limits.
  report::Diagnosis outcome;
};

Opened open_driver(const Request& request);
Opened open_video(Library library, const Binding& driver);

/// The error for a request that the loaded driver does not meet, if it does not.
report::Diagnosis find_conflict(const Request& request, const Binding& driver);

}  // namespace cudaload::dispatch
