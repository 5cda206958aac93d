// Passes calls to the library that traces them, fails them and finds leaks, if a variable asks.
//
// It works in the thunks, above every table. There it also sees the calls that no library answers,
// and each copy of cudaload in a process can bring its own tables.
#pragma once

#include "layers/layer.hpp"

namespace cudaload::layers {

/// Reads the variables, the first time. From a true answer on, every call goes through its thunk.
bool is_observing() noexcept;

/// What a thunk is to call in the place of `next`, which is null if it would return `refusal`.
Function observe(const catalogs::Catalog& catalog, const Table& table, Slot slot, Function next,
                 int refusal) noexcept;

}  // namespace cudaload::layers
