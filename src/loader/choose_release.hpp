// Finds a library of the toolkit. Only their descriptions refer to this, so a static program that
// calls just the driver holds none of it.
#pragma once

#include "loader/open.hpp"

namespace cudaload::loader {

/// As open_file(), for a search or a path.
report::Diagnosis choose_release(const Description& library, const Request& request,
                                 Opened& opened);

}  // namespace cudaload::loader
