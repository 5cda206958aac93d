#include "sim/ptx/run.hpp"

#include <new>
#include <shared_mutex>
#include <thread>

#include "sim/ptx/check/checks.hpp"
#include "sim/ptx/check/journal.hpp"

namespace cudaload::sim::ptx {
namespace {

using namespace execute;

// A smaller grid is over before the threads have started.
constexpr std::uint64_t least_parallel_threads = 2048;

using Checks = std::array<std::unique_ptr<Check>, 3>;

// A parallel run never waits for another launch, so it may hold this alone.
std::shared_mutex& launches() {
  static auto* const mutex = new std::shared_mutex;
  return *mutex;
}

Checks add_checks(Grid& grid) {
  Checks checks{check::check_races(grid), check::check_unset_values(), check::check_barriers()};
  for (const auto& check : checks) grid.checks.push_back(check.get());
  return checks;
}

Outcome conclude(Grid& grid) {
  for (Check* check : grid.checks) check->conclude(grid.outcome);
  return std::move(grid.outcome);
}

std::optional<Outcome> run_in_parallel(const Launch& launch) {
  std::unique_lock alone(launches(), std::try_to_lock);
  const auto among_others =
      alone ? std::shared_lock<std::shared_mutex>() : std::shared_lock(launches());
  Grid grid(launch, true);
  grid.is_alone = alone.owns_lock();
  check::Journal journal;
  grid.checks.push_back(&journal);
  const Checks checks = add_checks(grid);
  const auto work = [&grid] {
    try {
      grid.work();
    } catch (...) {
      grid.turns.abandon();
    }
  };
  std::vector<std::thread> helpers;
  const std::uint64_t count = std::min<std::uint64_t>(launch.host_threads, volume(launch.grid)) - 1;
  helpers.reserve(count);
  try {
    while (helpers.size() < count) helpers.emplace_back(work);
  } catch (const std::exception&) {
    // The threads that did start take all the blocks.
  }
  work();
  for (std::thread& helper : helpers) helper.join();
  if (!grid.turns.is_abandoned()) return conclude(grid);
  journal.undo();
  return std::nullopt;
}

Outcome run_in_order(const Launch& launch) {
  const std::shared_lock among_others(launches());
  Grid grid(launch, false);
  const Checks checks = add_checks(grid);
  try {
    grid.work();
  } catch (Stop& stop) {
    grid.outcome.error = stop.error;
    grid.outcome.findings.push_back({stop.kind, std::move(stop.message)});
  }
  return conclude(grid);
}

}  // namespace

Outcome run(const Launch& launch) {
  const std::uint64_t blocks = volume(launch.grid);
  const bool is_worth_threads = launch.host_threads > 1 && blocks > 1 &&
                                launch.grid_workspace == 0 &&
                                blocks * volume(launch.block) >= least_parallel_threads;
  Outcome outcome;
  try {
    auto parallel = is_worth_threads ? run_in_parallel(launch) : std::nullopt;
    return parallel ? std::move(*parallel) : run_in_order(launch);
  } catch (const std::bad_alloc&) {
    outcome.error = CUDA_ERROR_LAUNCH_FAILED;
    outcome.findings.push_back(
        {CUDALOAD_SIM_KERNEL_FAILED, "the simulator ran out of the host's memory."});
  }
  return outcome;
}

}  // namespace cudaload::sim::ptx
