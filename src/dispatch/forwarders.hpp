// How the functions that programs link against differ between the two kinds of library.
#pragma once

#include <cudaload/cudaload.h>

#include "dispatch/slots.hpp"
#include "platform/target.hpp"

namespace cudaload::dispatch {

#ifdef CUDALOAD_BUILDING_SHARED
#define CUDALOAD_FORWARDER CUDALOAD_API
// The dynamic linker has taken the call to any hook that exports the name.
constexpr Route forwarders_route = Route::past_hook;
#else
#define CUDALOAD_FORWARDER CUDALOAD_STATIC_EXPORT
constexpr Route forwarders_route = Route::from_program;
#endif

/// The slots of a library whose forwarders are in a stand-in. A stand-in may be of a later release
/// than the core, so there is room for more than the catalog has. This size never changes.
using SharedCells = std::array<std::atomic<Function>, 4096>;

}  // namespace cudaload::dispatch
