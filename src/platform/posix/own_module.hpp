#pragma once

#include <link.h>

namespace cudaload::platform {

/// The dynamic linker's records of the program and of the module that holds this code, which may
/// be the same. In glibc each is also a handle. Either may be null.
link_map* program_link_map();
link_map* own_link_map();

}  // namespace cudaload::platform
