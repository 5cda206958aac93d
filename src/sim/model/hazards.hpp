// Finds work that touches the same memory as other work, with nothing to order the two.
#pragma once

#include "sim/model/state.hpp"
#include "sim/model/work.hpp"
#include "sim/ptx/footprint.hpp"

namespace cudaload::sim::model {

enum class Touch {
  read,
  write,
  atomic,
  atomic_read,
  unknown,  ///< By a host function that stands for a kernel. It only needs the memory to exist.
  allocate,
  free
};

/// Notes what a running task does to a block, and records a finding if that races with other work.
void note_touch(State& state, const Task& task, Block& block, Touch how, ptx::Footprint bytes);

/// The same for all of a block.
void note_touch(State& state, const Task& task, Block& block, Touch how);

/// Records a finding if work that the host has not waited for touches a block that a call frees.
void check_idle(State& state, const char* call, const Block& block);

}  // namespace cudaload::sim::model
