// How objects end, alone or with their context.
#pragma once

#include "sim/state.hpp"

namespace cudaload::model {

/// Ends an object and all that it owns, unless it has ended. `call` is the name to remember.
void end(State& state, const Ref<Object>& object, const char* call);

/// Records a leak for each object that the program has left in a context that is about to end.
void report_leftovers(State& state, const Context& context, const char* call);

/// Ends every object that is newer than `after_id`.
void end_newer(State& state, std::uint64_t after_id, const char* call);

}  // namespace cudaload::model
