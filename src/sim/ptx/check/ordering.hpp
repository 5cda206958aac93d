// Which earlier accesses are ordered before what a block's threads do now.
#pragma once

#include <optional>

#include "sim/ptx/clock.hpp"
#include "sim/ptx/execute/block.hpp"

namespace cudaload::sim::ptx::check {

using namespace execute;

/// Gives each thread of a grid a number, whose high bits are its block's.
struct Numbering {
  explicit Numbering(const Launch& launch);

  unsigned block_shift;
  unsigned bits;
};

/// What a strong write passes on to the threads that read it.
struct Release {
  Clock accesses;
  Clock reads;  ///< These need no fence.
};

/// Each block has its own time, which rises when any of its threads synchronizes. Barriers and
/// `__syncwarp` are kept as plain times. Only fences with atomic or volatile accesses need clocks.
///
/// A strong write releases what came before the thread's last fence, or before the fence of a
/// thread that it has met since, as far as the fence's scope goes. Any strong read acquires, with
/// or without a fence after it.
///
/// A read is over once a barrier follows it. So a strong store releases such reads with no fence,
/// to the blocks that see the store and then pass a barrier. CUB's algorithms in place rely on it.
class Ordering {
 public:
  /// The time stops at `last_time`, and from then on all that could be ordered counts as so.
  Ordering(Numbering numbering, std::uint64_t last_time)
      : numbering_(numbering), last_time_(last_time) {}

  void begin(const Block& block);

  /// The time of an access that is made now.
  std::uint64_t stamp() {
    is_stamped_ = true;
    return time_;
  }
  [[nodiscard]] std::uint64_t barrier_time() const { return barrier_time_; }
  [[nodiscard]] std::uint64_t warp_time(unsigned warp) const { return warps_[warp].time; }
  [[nodiscard]] std::uint64_t number_of(unsigned thread) const {
    return block_ << numbering_.block_shift | thread;
  }

  /// Whether an access by any thread of the grid, at that time of its block, is ordered before what
  /// a thread of this block does now.
  [[nodiscard]] bool precedes(std::uint64_t number, std::uint64_t time, unsigned thread) const;

  /// The same for a read that only a flag without a fence may have ordered.
  [[nodiscard]] bool is_read_over(std::uint64_t number, std::uint64_t time) const {
    return time < past_reads_.time_of(number, numbering_.bits);
  }
  [[nodiscard]] bool knows_of_reads() const { return !seen_reads_.is_empty(); }

  /// Whether barriers and whole warps' meetings are all that has ordered anything for the thread.
  [[nodiscard]] bool has_acquired_nothing(unsigned thread) const;
  [[nodiscard]] bool may_have_fenced() const { return !threads_.empty(); }
  [[nodiscard]] bool has_met_in_part(unsigned warp) const { return !warps_[warp].met.empty(); }

  void synchronize(const Warp& warp, Mask lanes);
  void arrive(unsigned warp, unsigned barrier, bool waits);
  void open(unsigned barrier, Mask warps, bool whole);
  void fence(unsigned warp, Mask lanes, Scope scope);

  /// What a strong write of the thread passes on to the threads within that scope.
  Clock released(unsigned thread, Scope scope);
  const Clock& released_reads();
  void acquire(unsigned thread, const Release& release, Scope scope);

 private:
  struct Fence {
    std::uint64_t time;
    std::uint64_t barrier_time;
    std::uint64_t warp_time;
    Clock known;
    Clock common;
    std::optional<Clock> released{};  ///< Made when it is first needed.
  };
  template <typename T>
  using ByScope = std::array<T, 2>;
  struct Thread {
    Clock known;
    ByScope<std::optional<Fence>> fences;
  };
  /// The fences of a warp's or a block's threads.
  struct Fenced {
    std::uint64_t time = 0;  ///< Of a fence since they last met.
    Clock clock;             ///< What was fenced before they met.
  };
  struct Acquisition {
    Clock before;
    Clock read;
    Clock after;
  };
  struct WarpTimes {
    std::uint64_t time = 0;  ///< When all its lanes last met.
    ByScope<Fenced> fenced;
    std::vector<Lanes>
        met;  ///< For each lane, when it last met each other. Empty unless some met alone.
  };

  [[nodiscard]] Clock clock_for(unsigned thread, unsigned low_bits, std::uint64_t time) const;
  [[nodiscard]] Clock clock_of(const Fence& fence, unsigned thread) const;
  [[nodiscard]] bool has_clocks(unsigned thread) const;
  void share(ByScope<Fenced>& fenced, unsigned thread, unsigned low_bits, const Clock& known) const;
  void share_at(unsigned barrier, Mask warps, const Clock& known);
  std::uint64_t tick();
  Thread& state_of(unsigned thread);

  Numbering numbering_;
  std::uint64_t last_time_;
  std::uint64_t block_ = 0;
  std::uint64_t time_ = 0;
  bool is_stamped_ = false;  ///< An access has that time.
  std::uint64_t barrier_time_ = 0;
  Clock common_;  ///< Known to all of the block.
  ByScope<Fenced> fenced_;
  Clock seen_reads_;                ///< Known to some of the block.
  Clock past_reads_;                ///< Known to all of it.
  std::uint64_t seen_barrier_ = 0;  ///< The block's own reads before this time are among the seen.
  ByScope<Acquisition> acquisitions_;  ///< The latest.
  std::vector<WarpTimes> warps_;
  std::vector<Thread> threads_;  ///< Empty until one of them needs it.
  std::array<std::vector<std::pair<unsigned, std::uint64_t>>, barrier_count> arrivals_;
};

}  // namespace cudaload::sim::ptx::check
