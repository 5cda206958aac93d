// Runs a kernel under all the checks.
#pragma once

#include "sim/ptx/execute/launch.hpp"

namespace cudaload::sim::ptx {

/// The outcome is always that of running the blocks in order on one thread. A large grid is first
/// tried on several. If that finds anything, or its blocks turn out to depend on each other, their
/// writes are taken back and the grid runs again in order.
execute::Outcome run(const execute::Launch& launch);

}  // namespace cudaload::sim::ptx
