// What stands behind a cudaload_status.
#pragma once

#include <cudaload/cudaload.h>

#include "loader/binding.hpp"

namespace cudaload::api {

struct Status : cudaload_status {
  loader::Library* subject;        ///< The library that was asked for.
  const loader::Binding* binding;  ///< Its, or that of one which it needs. Null for bad arguments.
};

/// As cudaload_init() or cudaload_load(), for any library. `options.library` is only passed on.
const cudaload_status* make_status(loader::Library& library, int version,
                                   const cudaload_options& options, bool initialize) noexcept;

/// The status of a search that bound nothing. Each entry point is missing in it.
const cudaload_status* unbound_status(const loader::Binding& search) noexcept;

/// The library of a catalog, which is the subject's or that of one of cudaload's own libraries.
loader::Library& library_of(const catalogs::Catalog& catalog, loader::Library& subject);

/// The slot that a name means to the caller that a status belongs to.
inline catalogs::Slot meaning(const cudaload_status& status, catalogs::Name name) {
  if (!name.is_base) return name.slot;
  return name.catalog->called_by_header(name.slot, status.api_version,
                                        status.per_thread_stream != 0);
}

}  // namespace cudaload::api
