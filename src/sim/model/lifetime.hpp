// How objects end, alone or with their context.
#pragma once

#include "sim/model/state.hpp"

namespace cudaload::sim::model {

/// Ends an object and all that it owns, unless it has ended. `call` is the name to remember.
void end(State& state, const Ref<Object>& object, const char* call);

/// Records a leak for each object that the program has left in a context that is about to end.
void report_leftovers(State& state, const Context& context, const char* call);

/// Ends every object, or those that `wanted` accepts.
void end_all(
    State& state, const char* call,
    const std::function<bool(const Object&)>& wanted = [](const Object&) { return true; });

}  // namespace cudaload::sim::model
