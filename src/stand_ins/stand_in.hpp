// A stand-in is a library of forwarders and nothing else. They jump through slots that the core
// keeps, so a process has one core however many stand-ins it has, and any of those can be unloaded.
#pragma once

#include <atomic>
#include <tuple>

#include "dispatch/forwarders.hpp"

namespace cudaload::stand_ins {

/// `get_cells` is the core's function that gives the first `count` slots, each ready to be called.
template <const void* (*get_cells)(std::size_t count), std::size_t count>
class StandIn {
 public:
  static_assert(count <= std::tuple_size_v<dispatch::SharedCells>);

  /// What a forwarder jumps to.
  template <catalogs::Slot slot, typename Result, typename... Parameters>
  static auto target(catalogs::Entry<Result(Parameters...)> /*entry*/) {
    const Cell* cells = known_cells.load(std::memory_order_acquire);
    if (cells == nullptr) return &first_call<slot, Result, Parameters...>;
    return reinterpret_cast<Result (*)(Parameters...)>(cells[slot].load(std::memory_order_acquire));
  }

 private:
  using Cell = std::atomic<dispatch::Function>;

  template <catalogs::Slot slot, typename Result, typename... Parameters>
  static Result first_call(Parameters... arguments) {
    known_cells = static_cast<const Cell*>(get_cells(count));
    return target<slot>(catalogs::Entry<Result(Parameters...)>{slot})(arguments...);
  }

  static inline CUDALOAD_INTERNAL std::atomic<const Cell*> known_cells{nullptr};
};

}  // namespace cudaload::stand_ins
