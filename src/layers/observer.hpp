// Passes calls to the library that traces them, fails them and finds leaks, if a variable asks.
//
// It works in the thunks, above every table. There it also sees the calls that no library answers,
// and each copy of cudaload in a process can bring its own tables.
#pragma once

#include "layers/layer.hpp"
#include "layers/observer_interface.hpp"

namespace cudaload::layers {

/// Reads the variables, the first time. If they ask, every call goes through its thunk from then
/// on.
void read_observer_variables() noexcept;

/// The wrapper that is to get the call, having filled in the `subject` and `source` of its passage.
/// Null if the call is not observed. Only for use while all slots are held.
Function observe(const dispatch::Slots& slots, Slot slot, Passage& passage) noexcept;

}  // namespace cudaload::layers
