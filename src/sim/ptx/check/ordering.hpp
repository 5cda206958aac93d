// Which earlier accesses are ordered before what a block's threads do now.
#pragma once

#include <optional>

#include "sim/ptx/check/clock.hpp"
#include "sim/ptx/execute/block.hpp"

namespace cudaload::sim::ptx::check {

using namespace execute;

/// Gives each thread of a grid a number, whose high bits are its block's.
struct Numbering {
  explicit Numbering(const Launch& launch);

  unsigned block_shift;
  unsigned bits;
};

/// Each block has its own time, which rises when any of its threads synchronizes. Barriers and
/// `__syncwarp` are kept as plain times. Only fences with atomic or volatile accesses need clocks.
///
/// A strong write releases what came before the thread's last fence, or before the fence of a
/// thread that it has met since. Any strong read acquires, with or without a fence after it, and
/// scopes are not told apart.
class Ordering {
 public:
  /// The time stops at `last_time`, and from then on all counts as ordered.
  Ordering(Numbering numbering, std::uint64_t last_time)
      : numbering_(numbering), last_time_(last_time) {}

  void begin(const Block& block);

  [[nodiscard]] std::uint64_t time() const { return time_; }
  [[nodiscard]] std::uint64_t barrier_time() const { return barrier_time_; }
  [[nodiscard]] std::uint64_t warp_time(unsigned warp) const { return warps_[warp].time; }
  [[nodiscard]] std::uint64_t number_of(unsigned thread) const {
    return block_ << numbering_.block_shift | thread;
  }

  /// Whether an access by any thread of the grid, at that time of its block, is ordered before what
  /// a thread of this block does now.
  [[nodiscard]] bool precedes(std::uint64_t number, std::uint64_t time, unsigned thread) const;

  /// Whether barriers and whole warps' meetings are all that has ordered anything for the thread.
  [[nodiscard]] bool has_acquired_nothing(unsigned thread) const;
  [[nodiscard]] bool has_met_in_part(unsigned warp) const { return !warps_[warp].met.empty(); }

  void synchronize(const Warp& warp, Mask lanes);
  void arrive(unsigned warp, unsigned barrier);
  void open(unsigned barrier, Mask warps, bool whole);
  void fence(unsigned warp, Mask lanes);

  /// What a strong write of the thread passes on.
  Clock released(unsigned thread);
  void acquire(unsigned thread, const Clock& clock);

 private:
  struct Fence {
    std::uint64_t time;
    std::uint64_t barrier_time;
    std::uint64_t warp_time;
    Clock known;
    Clock common;
    std::optional<Clock> released{};  ///< Made when it is first needed.
  };
  struct Thread {
    Clock known;
    std::optional<Fence> fence;
  };
  struct WarpTimes {
    std::uint64_t time = 0;        ///< When all its lanes last met.
    std::uint64_t fence_time = 0;  ///< Of a fence since its lanes last met.
    Clock fenced;                  ///< What was fenced before they met.
    std::vector<Lanes>
        met;  ///< For each lane, when it last met each other. Empty unless some met alone.
  };

  [[nodiscard]] Clock clock_for(unsigned thread, unsigned low_bits, std::uint64_t time) const;
  [[nodiscard]] Clock clock_of(const Fence& fence, unsigned thread) const;
  std::uint64_t tick();
  Thread& state_of(unsigned thread);

  Numbering numbering_;
  std::uint64_t last_time_;
  std::uint64_t block_ = 0;
  std::uint64_t time_ = 0;
  std::uint64_t barrier_time_ = 0;
  Clock common_;                  ///< Known to all of the block.
  std::uint64_t fence_time_ = 0;  ///< These two are for the block what those of a warp are for it.
  Clock fenced_;
  std::vector<WarpTimes> warps_;
  std::vector<Thread> threads_;  ///< Empty until one of them needs it.
  std::array<std::vector<std::pair<unsigned, std::uint64_t>>, barrier_count> arrivals_;
};

}  // namespace cudaload::sim::ptx::check
