#include "sim/model/graph_memory.hpp"

#include "sim/model/heap.hpp"
#include "sim/model/lifetime.hpp"

namespace cudaload::sim::model {
namespace {

void take_away(State& state, Block& block) {
  block.end_number = ++state.last_end_number;
  block.can_leak = false;
}

}  // namespace

Allocate allocate_for_graph(Call& call, const Ref<Device>& device, std::size_t bytes) {
  call.require(bytes != 0, "the size is zero.");
  Ref<Block> block = allocate(call, device, Memory::graph, bytes);
  take_away(call.state, *block);
  return {std::move(block)};
}

void hold_memory(const Work& work) {
  if (const auto* allocate = std::get_if<Allocate>(&work)) ++allocate->block->holders;
}

void let_go_of_memory(State& state, const Work& work, const char* call) {
  const auto* allocate = std::get_if<Allocate>(&work);
  if (allocate != nullptr && --allocate->block->holders == 0 && allocate->block->end_number != 0)
    end(state, allocate->block, call);
}

void bring_back(Block& block) {
  if (block.kind != Memory::graph || block.ended_by != nullptr) return;
  block.end_number = 0;
  block.can_leak = true;
}

void give_up(Call& call, const Ref<Block>& block) {
  require_usable(call, *block);
  if (block->holders != 0) return take_away(call.state, *block);
  end(call.state, block, call.site.name);
}

}  // namespace cudaload::sim::model
