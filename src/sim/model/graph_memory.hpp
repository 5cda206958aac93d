// Memory that a graph allocates. Its address is fixed as its node is made, and it is there from a
// launch of that node until something frees it. Block::end_number is set while it is not.
#pragma once

#include "sim/model/call.hpp"
#include "sim/model/work.hpp"

namespace cudaload::sim::model {

Allocate allocate_for_graph(Call& call, const Ref<Device>& device, std::size_t bytes);

/// The address lasts while a node or an executable graph has the work that allocates it.
void hold_memory(const Work& work);
void let_go_of_memory(State& state, const Work& work, const char* call);

void bring_back(Block& block);

/// Frees a block of any kind. One of a graph keeps its address while that is held.
void give_up(Call& call, const Ref<Block>& block);

}  // namespace cudaload::sim::model
