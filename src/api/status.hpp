// What stands behind a cudaload_status.
#pragma once

#include <cudaload/cudaload.h>

#include "dispatch/binding.hpp"

namespace cudaload::api {

struct Status : cudaload_status {
  const dispatch::Binding* binding;  ///< Null if the arguments were refused.
};

/// The slot that a name means to the caller that a status belongs to.
inline entries::Slot meaning(const cudaload_status& status, entries::Name name) {
  if (!name.is_base) return name.slot;
  return entries::called_by_header(name.slot, status.api_version, status.per_thread_stream != 0);
}

}  // namespace cudaload::api
