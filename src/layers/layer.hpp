// A layer takes the table below it and gives the table above it, once, when a library is loaded.
// The lowest table has the library's own functions, and programs call through the highest.
#pragma once

#include <atomic>

#include "dispatch/slots.hpp"

namespace cudaload::layers {

using dispatch::Function;
using dispatch::Route;
using dispatch::Slot;
using dispatch::Table;

/// What is known of a library that is loaded. It lasts as long as the code does.
struct Loaded {
  const dispatch::Slots* slots = nullptr;
  const char* path = "";
  const char* release = "";
  int version = 0;      ///< Of the interface that it serves, under the cap.
  int max_version = 0;  ///< The cap; zero for none.
  bool simulated = false;
  void (*tell_missing)(const char* name) = nullptr;  ///< As in locate::Verdict.
  const char* toolkit_title = nullptr;      ///< Such as "NVRTC"; null for a part of the driver.
  support::Span<bool> hidden;               ///< For each slot.
  support::Span<platform::Symbol> symbols;  ///< For each slot; empty if none has a hook.
  std::atomic<bool>* logged = nullptr;      ///< For each slot: whether a refusal has been.

  [[nodiscard]] const catalogs::Catalog& catalog() const { return slots->catalog(); }
  /// A function that is hidden whole stays missing, even if others could do its work.
  [[nodiscard]] bool withholds(Slot slot) const {
    return hidden[slot] && hidden[catalog().rows[slot].base];
  }
  [[nodiscard]] bool has_hook(Slot slot) const {
    return !symbols.empty() && symbols[slot].hook != nullptr;
  }
};

/// One that has nothing to do returns `below`. It runs under a lock, so it must not call the
/// library or the dynamic linker. Nothing calls through a table before all the layers have run, so
/// a layer's functions may find `below` in a plain variable.
using Layer = Table (*)(const Table& below, const Loaded& library);

}  // namespace cudaload::layers
