// One function for each entry point of a library.
#pragma once

#include <cudaload/cudaload.h>

#include <cstddef>
#include <cstdint>

#include "catalogs/catalog.hpp"
#include "platform/symbols.hpp"

namespace cudaload::dispatch {

using catalogs::Entry;
using catalogs::Slot;
using platform::Function;

/// A handle to a table, which lasts as long as the code does. No function in it is null.
class Table {
 public:
  constexpr Table() = default;

  /// A new table, whose functions are yet to be set.
  explicit Table(std::size_t size);

  /// A new table with the same contents, to change before anything calls through it.
  [[nodiscard]] Table copy() const;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Function function(Slot slot) const { return functions_[slot]; }

  /// In an empty table, every entry point is missing.
  [[nodiscard]] cudaload_state state(Slot slot) const {
    return slot < size_ ? static_cast<cudaload_state>(states_[slot]) : CUDALOAD_STATE_MISSING;
  }
  [[nodiscard]] bool serves(Slot slot) const { return state(slot) != CUDALOAD_STATE_MISSING; }

  template <typename Signature>
  Signature* operator[](Entry<Signature> entry) const {
    return reinterpret_cast<Signature*>(function(entry));
  }

  void set(Slot slot, Function target, cudaload_state how) {
    functions_[slot] = target;
    states_[slot] = static_cast<std::uint8_t>(how);
  }

  /// Puts a function in the place of one that is served. If that is missing, it stays so.
  void wrap(Slot slot, Function wrapper) {
    if (serves(slot)) functions_[slot] = wrapper;
  }

 private:
  std::size_t size_ = 0;
  Function* functions_ = nullptr;
  std::uint8_t* states_ = nullptr;
};

/// Erases a function's type, having checked that it takes what an entry point's callers pass.
template <typename Result, typename... Passed, typename... Taken>
Function as_entry(Entry<Result(Passed...)> /*entry*/, Result (*function)(Taken...)) {
  static_assert(((sizeof(Passed) == sizeof(Taken)) && ...));  // NOLINT(bugprone-sizeof-expression)
  return reinterpret_cast<Function>(function);
}

}  // namespace cudaload::dispatch
