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

  [[nodiscard]] Table make_table() const { return {catalog_.size(), thunk_}; }

  /// Sends calls straight to a table's functions, except for those that have a hook. `symbols` is
  /// empty if none has. Call it once.
  void publish(Table table, support::Span<platform::Symbol> symbols);

  /// Fills the library's members of a public table, and keeps them up to date.
  void mirror_in(Function* members);

  /// Sends every call of every library through its thunk, and returns the diversion's number.
  static unsigned begin_diversion();
  static void end_diversion();
  /// The number of the diversion that is under way, or 0.
  static unsigned diversion() { return current_diversion.load(std::memory_order_acquire); }

 private:
  void refresh(bool diverted) const;
  static void refresh_all(bool diverted);

  static CUDALOAD_INTERNAL std::atomic<unsigned> current_diversion;

  const catalogs::Catalog& catalog_;
  void* cells_;
  Thunk thunk_;
  Route route_;
  Table table_;
  support::Span<platform::Symbol> symbols_;
  Function* members_ = nullptr;
  Slots* next_published_ = nullptr;
};

}  // namespace cudaload::dispatch
