// One run of a launch: what its blocks share, and the order in which they run.
#pragma once

#include <atomic>
#include <set>
#include <tuple>

#include "sim/ptx/execute/observer.hpp"
#include "sim/ptx/execute/turns.hpp"

namespace cudaload::sim::ptx::execute {

/// Thrown to end the kernel with an error.
struct Stop {
  CUresult error;
  cudaload_sim_kind kind;
  std::string message;
};

/// Thrown to give up a run on several threads, because the order of its blocks could show.
struct NeedsOrder {};

/// A run on one thread is the same each time. One on several threads has no outcome: it either
/// does just what that one would do, finding nothing, or gives up.
class Grid {
 public:
  Grid(const Launch& own, bool parallel);

  /// Runs blocks until none is left. In a parallel run, each thread calls it.
  void work();

  /// Counts memory that a block's threads newly take. False if all of them now have too much.
  [[nodiscard]] bool claim(std::size_t bytes) {
    return (claimed_ += bytes) <= launch.max_thread_memory;
  }

  /// Comes before anything that depends on the order of blocks.
  void require_order() const {
    if (is_parallel) throw NeedsOrder{};
  }

  /// Whether to report a finding about those two instructions, which may be the same. That is so
  /// once for each pair of source lines, up to a limit.
  bool is_news(cudaload_sim_kind kind, std::uint32_t instruction, std::uint32_t other);

  const Launch& launch;
  const bool is_parallel;
  bool is_alone = false;  ///< No other launch runs until this run is over.
  Turns turns;
  std::vector<Check*> checks;
  Outcome outcome;

  std::vector<Region> shared_regions;  ///< By slot.
  std::size_t shared_storage = 0;
  std::vector<char> arguments;
  Region argument_region;

 private:
  using Line = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>;

  std::atomic<std::uint64_t> claimed_{0};
  std::set<std::tuple<cudaload_sim_kind, Line, Line>> reported_;
};

}  // namespace cudaload::sim::ptx::execute
