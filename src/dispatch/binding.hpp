// The outcome of loading one library. Once published it never changes and is never freed.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "catalog/entries.hpp"
#include "dispatch/settings.hpp"
#include "platform/library.hpp"

namespace cudaload::dispatch {

using entries::Library;
using entries::Slot;
using platform::Function;

/// Laid out as the public `cudaload_table`.
using Table = std::array<Function, entries::slot_count>;

struct Binding {
  Table table{};
  std::array<std::uint8_t, entries::slot_count> states{};  ///< Each a cudaload_state.

  Library library = Library::cuda;
  const char* request = "";  ///< The Request::value that led to it.
  cudaload_reason reason = CUDALOAD_REASON_OK;
  const char* message = "";
  const cudaload_attempt* attempts = nullptr;
  std::size_t attempt_count = 0;

  const char* path = "";
  const char* release = "";
  int version = 0;  ///< As capped by the limits.
  bool simulated = false;
  Limits limits;

  // The driver's own, where the table has a function of ours in their place.
  int (*driver_init)(unsigned flags) = nullptr;
  int (*driver_get_proc_address)(const char*, void**, int, std::uint64_t) = nullptr;
  int (*driver_get_proc_address_v2)(const char*, void**, int, std::uint64_t, int*) = nullptr;

  [[nodiscard]] bool loaded() const { return reason == CUDALOAD_REASON_OK; }
  [[nodiscard]] cudaload_state state(Slot slot) const {
    return static_cast<cudaload_state>(states[index(slot)]);
  }
  [[nodiscard]] bool serves(Slot slot) const { return state(slot) != CUDALOAD_STATE_MISSING; }
};

/// Fills a binding's table and states from an open library, given its version and limits.
void bind(Binding& binding, void* library);

}  // namespace cudaload::dispatch
