// Passes calls to the library that traces them, fails them and finds leaks, if a variable asks.
//
// It works in the thunks, above every table. There it also sees the calls that no library answers,
// and each copy of cudaload in a process can bring its own tables.
#pragma once

#include "layers/layer.hpp"
#include "layers/observer_interface.hpp"

namespace cudaload::layers {

/// Reads the variables, the first time. From a true answer on, every call goes through its thunk.
bool is_observing() noexcept;

/// The wrapper that is to get the call, having filled in all of `passage` but `next` and `refusal`.
/// Null if the call is not observed.
Function observe(const catalogs::Catalog& catalog, const Table& table, Slot slot,
                 Passage& passage) noexcept;

}  // namespace cudaload::layers
