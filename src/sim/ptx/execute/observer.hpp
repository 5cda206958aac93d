// What a running block tells the checks. They watch, and change nothing that a kernel can see.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "sim/ptx/execute/launch.hpp"

namespace cudaload::sim::ptx::execute {

class Block;
class Meeting;

/// Some lanes are about to touch one region. Each is known to be aligned and in bounds.
struct Access {
  enum class Kind : std::uint8_t {
    load,
    store,
    announcement,  ///< An asynchronous store begins. Nothing is written yet.
    update,        ///< An atomic operation that reads and writes.
    blind_update,  ///< One whose result is not used, and whose order among its like cannot show.
    swap,          ///< An atomic exchange.
    compare_and_swap
  };

  Access(const Instruction& own, Kind how, Shape what, Mask who, const Operand* where)
      : instruction(own), kind(how), shape(what), registers(where), lanes(who) {}

  const Instruction& instruction;
  Kind kind;
  Shape shape;                           ///< Its space is global, shared, local or param.
  const Operand* registers;              ///< Where each element goes or comes from, or null.
  std::array<const Lanes*, 4> values{};  ///< Each element of a store.
  Mask lanes;
  const Region* region = nullptr;
  char* data = nullptr;    ///< The region's first byte, for lane 0.
  std::size_t stride = 0;  ///< From one lane's region to the next. Only local memory has any.
  bool is_dense = false;   ///< All 32 lanes touch one run of bytes, in their order.
  Lanes offsets;           ///< In the region.

  [[nodiscard]] char* at(unsigned lane) const { return data + lane * stride + offsets[lane]; }
  [[nodiscard]] bool writes() const { return kind != Kind::load; }

  /// Whether it takes part in synchronization by reading.
  [[nodiscard]] bool observes() const {
    return shape.order != Order::weak && kind != Kind::store && kind != Kind::blind_update;
  }

  /// Calls `each` with the offset and the length of each run of bytes that it touches.
  template <typename Each>
  void for_runs(Each each) const {
    const unsigned bytes = shape.bytes();
    if (is_dense) return each(offsets[0], std::uint64_t{bytes} * warp_size);
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    for_lanes_fast(lanes, [&](unsigned lane) {
      if (offsets[lane] < begin || offsets[lane] > end) {
        if (begin != end) each(begin, end - begin);
        begin = end = offsets[lane];
      }
      end = std::max(end, offsets[lane] + bytes);
    });
    if (begin != end) each(begin, end - begin);
  }

  /// Whether a store would leave the lane's bytes as they are.
  [[nodiscard]] bool keeps_value(unsigned lane) const;
  /// Whether two lanes of a store write the same bytes to the same place.
  [[nodiscard]] bool agree(unsigned lane, unsigned other) const;
};

/// Watches one block at a time, on one thread.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void block_begins(Block&) {}
  virtual void accesses(Warp&, const Access&) {}
  virtual void fences(Warp&, Mask, Scope) {}

  /// The lanes have met in `__syncwarp` or a shuffle.
  virtual void synchronizes(Warp&, Mask) {}
  /// All of a warp's live lanes have reached a barrier.
  virtual void arrives(const Meeting&, unsigned /*barrier*/) {}
  /// A barrier lets those warps go. `whole` says that all of the block had waited there.
  virtual void barrier_opens(Block&, unsigned /*barrier*/, Mask /*warps*/, bool /*whole*/) {}

  /// These two are told only once an observer has set Warp::is_watched. A step comes before the
  /// guard is applied.
  virtual void steps(Warp&, const Instruction&, Mask) {}
  virtual void receives(const Meeting&, Mask /*lanes*/, Mask /*from_lanes*/) {}
};

/// One check of one launch. Its observers may run on several threads at once.
class Check {
 public:
  virtual ~Check() = default;
  virtual std::unique_ptr<Observer> observe() = 0;

  /// Adds what it has learned, once no block runs any more.
  virtual void conclude(Outcome&) {}
};

}  // namespace cudaload::sim::ptx::execute
