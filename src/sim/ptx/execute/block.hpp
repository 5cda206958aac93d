// A block: its warps, its shared memory and its barriers.
#pragma once

#include <deque>

#include "sim/ptx/execute/grid.hpp"
#include "sim/ptx/execute/warp.hpp"

namespace cudaload::sim::ptx::execute {

constexpr unsigned barrier_count = 16;

/// Instruction::modes.detail of a barrier. Its inputs are its number, the count of threads or zero
/// for all, a predicate to reduce, and the mask of all lanes.
namespace barrier_mode {
constexpr std::uint32_t aligned = 1;  ///< All threads must be at the same instruction.
constexpr std::uint32_t passes = 2;   ///< It arrives, and does not wait.
constexpr std::uint32_t counts = 4;
constexpr std::uint32_t all = 8;
constexpr std::uint32_t any = 16;
}  // namespace barrier_mode

/// It is used again for one block of the grid after another.
class Block {
 public:
  explicit Block(Grid& owner);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  void begin(std::uint64_t block_number);

  /// Runs until a warp yields. True once all threads have exited.
  bool run();

  /// Comes before an access whose order among blocks could show. In a parallel run, it waits until
  /// the earlier blocks have ended.
  void await_turn();

  /// The collective of a barrier instruction.
  static void arrive(const Meeting& meeting);

  template <typename... Parameters, typename... Arguments>
  void tell(void (Observer::*event)(Parameters...), Arguments&&... arguments) {
    for (const auto& observer : observers_) (observer.get()->*event)(arguments...);
  }

  Grid& grid;
  const Launch& launch;
  std::uint64_t number = 0;
  Extent id{};
  std::deque<Warp> warps;
  std::vector<char> shared;
  std::array<const Region*, 8> recent_regions{};
  std::uint64_t steps = 0;      ///< Also the block's clock.
  std::uint64_t slept = 0;      ///< In nanoseconds.
  std::uint64_t last_step = 0;  ///< Past it, loops yield at once, so that the grid can stop them.
  bool has_turn = false;

  // The grid reads and clears these after each turn.
  bool has_progressed = false;  ///< It has done what can end another's wait, or its own.
  bool has_waited = false;      ///< It has polled global memory in a loop.

 private:
  struct Barrier {
    Mask arrived = 0;  ///< By warp.
    Mask waiting = 0;
    std::uint64_t threads = 0;  ///< Zero for all.
    unsigned votes = 0;
    unsigned voters = 0;
  };

  void open_if_complete(unsigned barrier);

  std::array<Barrier, barrier_count> barriers_{};
  Mask live_warps_ = 0;
  std::vector<std::unique_ptr<Observer>> observers_;
};

}  // namespace cudaload::sim::ptx::execute
