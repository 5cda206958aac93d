// One function for each entry point of a library.
#pragma once

#include <cudaload/cudaload.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "catalogs/catalog.hpp"
#include "platform/symbols.hpp"

namespace cudaload::dispatch {

using catalogs::Entry;
using catalogs::Slot;
using platform::Function;

/// Where a call that reaches a thunk has come from.
enum class Route : std::uint8_t {
  from_program,
  past_hook,  ///< As from_program, but a hook that exports the name is not to be called.
  to_hook,    ///< From the bottom of the layers, for an entry point that has a hook.
};

/// Gives one of a library's thunks.
using Thunk = Function (*)(Route route, Slot slot);

/// A handle to a table, which lasts as long as the code does. What is missing has its thunk.
class Table {
 public:
  constexpr Table() = default;

  /// A new table, in which every entry point is missing.
  Table(Slot size, Thunk thunk);

  /// A new table with the same contents, to change before anything calls through it. This one must
  /// not change any more.
  [[nodiscard]] Table copy() const;

  [[nodiscard]] Slot size() const { return size_; }
  [[nodiscard]] Function function(Slot slot) const {
    const Function served = part_of(slot).functions[slot % part_size];
    return served != nullptr ? served : thunk_(Route::from_program, slot);
  }

  /// In an empty table, every entry point is missing.
  [[nodiscard]] cudaload_state state(Slot slot) const {
    return slot < size_ ? static_cast<cudaload_state>(part_of(slot).states[slot % part_size])
                        : CUDALOAD_STATE_MISSING;
  }
  [[nodiscard]] bool serves(Slot slot) const { return state(slot) != CUDALOAD_STATE_MISSING; }

  template <typename Signature>
  Signature* operator[](Entry<Signature> entry) const {
    return reinterpret_cast<Signature*>(function(entry));
  }

  void set(Slot slot, Function target, cudaload_state how) {
    Part*& part = parts_[slot / part_size];
    if (part->owner != parts_) part = own_copy(*part);
    part->functions[slot % part_size] = target;
    part->states[slot % part_size] = static_cast<std::uint8_t>(how);
  }

  void remove(Slot slot) { set(slot, nullptr, CUDALOAD_STATE_MISSING); }

  /// Puts a function in the place of one that is served. If that is missing, it stays so.
  void wrap(Slot slot, Function wrapper) {
    if (serves(slot)) set(slot, wrapper, state(slot));
  }

 private:
  // Most layers change a few entries, so a copy shares each part until it is changed.
  static constexpr std::size_t part_size = 32;
  struct Part {
    std::array<Function, part_size> functions;
    std::array<std::uint8_t, part_size> states;
    Part* const* owner;
  };

  [[nodiscard]] Part* own_copy(const Part& shared) const;
  [[nodiscard]] std::size_t part_count() const { return (size_ + part_size - 1) / part_size; }
  [[nodiscard]] const Part& part_of(Slot slot) const { return *parts_[slot / part_size]; }

  Slot size_ = 0;
  Thunk thunk_ = nullptr;
  Part** parts_ = nullptr;
};

/// Erases a function's type, having checked that it takes what an entry point's callers pass.
template <typename Result, typename... Passed, typename... Taken>
Function as_entry(Entry<Result(Passed...)> /*entry*/, Result (*function)(Taken...)) {
  static_assert(((sizeof(Passed) == sizeof(Taken)) && ...));  // NOLINT(bugprone-sizeof-expression)
  return reinterpret_cast<Function>(function);
}

}  // namespace cudaload::dispatch
