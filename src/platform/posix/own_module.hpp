#pragma once

#include <dlfcn.h>
#include <link.h>

namespace cudaload::platform {

/// The dynamic linker's record of the module that holds this code. Null in a static program.
inline link_map* own_link_map() {
  static const char anchor = 0;
  Dl_info ignored{};
  void* map = nullptr;
  dladdr1(&anchor, &ignored, &map, RTLD_DL_LINKMAP);
  return static_cast<link_map*>(map);
}

}  // namespace cudaload::platform
