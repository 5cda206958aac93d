// The slots that the exported functions jump through.
#pragma once

#include <atomic>

#include "catalog/abi.hpp"
#include "dispatch/binding.hpp"
#include "platform/target.hpp"

namespace cudaload::dispatch {

using namespace abi;  // NOLINT(google-build-using-namespace): the catalog is written in these.

template <typename Signature>
struct Cell;

template <typename... Parameters>
struct Cell<int(Parameters...)> {
  std::atomic<int (*)(Parameters...)> target;

  int operator()(Parameters... arguments) const {
    return target.load(std::memory_order_acquire)(arguments...);
  }
};

/// From before any constructor runs, each holds a function that loads its library if nothing has,
/// and then makes the call or returns the right error. A load replaces it with the driver's.
/// Every entry point returns an enumeration of the size of an int.
struct Slots {
#define CUDALOAD_ENTRY(symbol, base, since, adopted, stream, library, where, header, parameters, \
                       arguments)                                                                \
  Cell<int parameters> symbol;
#include "catalog/generated/entries.inc"
#undef CUDALOAD_ENTRY
};

extern CUDALOAD_INTERNAL Slots slots;

void copy_slots(Table& table);

/// Points the slots at what a binding serves.
void publish_slots(const Binding& binding);

}  // namespace cudaload::dispatch
