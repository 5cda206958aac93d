// Where the dynamic linker would look for the driver, had the program been linked to it.
#pragma once

#include "platform/host.hpp"

namespace cudaload::platform {

/// Fills in the host's lists of folders.
void read_search_path(Host& host);

Subfolders read_subfolders();

}  // namespace cudaload::platform
