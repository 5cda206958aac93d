// Where calls enter: the slots that a library's forwarders jump through, and its public table.
#pragma once

#include <atomic>

#include "dispatch/table.hpp"
#include "platform/target.hpp"

namespace cudaload::dispatch {

/// Each slot holds a thunk from before any constructor runs, or from a stand-in's first call. All
/// of this is thread-safe.
class Slots {
 public:
  /// `cells` is one atomic function pointer for each row.
  constexpr Slots(const catalogs::Catalog& catalog, void* cells, Thunk thunks, Route route) noexcept
      : catalog_(catalog), cells_(cells), thunk_(thunks), route_(route) {}

  [[nodiscard]] const catalogs::Catalog& catalog() const { return catalog_; }
  /// The route of calls that come through the forwarders.
  [[nodiscard]] Route route() const { return route_; }
  [[nodiscard]] Function thunk(Route route, Slot slot) const { return thunk_(route, slot); }

  /// What to call for a call that cudaload makes on the program's behalf.
  template <typename Signature>
  [[nodiscard]] Signature* as_program(Entry<Signature> entry) const {
    return reinterpret_cast<Signature*>(thunk(Route::from_program, entry));
  }

  [[nodiscard]] Table make_table() const { return {catalog_.size(), thunk_}; }

  /// Sends calls straight to a table's functions, except for those that have a hook. `symbols` is
  /// empty if none has. Call it once.
  void publish(Table table, support::Span<platform::Symbol> symbols);

  /// That table; empty before.
  [[nodiscard]] Table published() const;

  /// Fills the library's members of a public table, and keeps them up to date.
  void mirror_in(Function* members);

  /// Sends an entry point's calls through its thunk, until each hold has been let go. Throws
  /// `std::bad_alloc`, and has then changed nothing.
  void hold(Slot slot);
  void let_go(Slot slot);
  /// The same for every entry point of every library, for good.
  static void hold_all();
  static bool are_all_held() { return all_held; }
  [[nodiscard]] bool has_own_hold(Slot slot) const {
    const std::atomic<unsigned>* holds = holds_;
    return holds != nullptr && holds[slot] != 0;
  }
  [[nodiscard]] bool is_held(Slot slot) const { return all_held || has_own_hold(slot); }

  /// The address to give a program that asks for a function: that one, or its thunk if it is held.
  [[nodiscard]] Function handed_out(Slot slot, Function function) const {
    return is_held(slot) ? thunk(Route::past_hook, slot) : function;
  }

  /// Sends every call of every library through its thunk, and returns the diversion's number.
  static unsigned begin_diversion();
  static void end_diversion();
  /// The number of the diversion that is under way, or 0.
  static unsigned diversion() { return current_diversion.load(std::memory_order_acquire); }

 private:
  void refresh(bool diverted) const;
  static void refresh_all(bool diverted);

  static CUDALOAD_INTERNAL std::atomic<unsigned> current_diversion;
  static CUDALOAD_INTERNAL std::atomic<bool> all_held;

  const catalogs::Catalog& catalog_;
  void* cells_;
  Thunk thunk_;
  Route route_;
  Table table_;
  support::Span<platform::Symbol> symbols_;
  Function* members_ = nullptr;
  std::atomic<std::atomic<unsigned>*> holds_{nullptr};  ///< For each slot, from the first hold on.
  Slots* next_published_ = nullptr;
};

}  // namespace cudaload::dispatch
