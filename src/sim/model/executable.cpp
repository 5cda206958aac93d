#include "sim/model/executable.hpp"

#include <algorithm>

#include "sim/model/graph_memory.hpp"

namespace cudaload::sim::model {
namespace {

using Indices = std::vector<std::size_t>;

struct Plan {
  std::vector<Step> steps;
  std::vector<Handle> nodes;
  Ref<std::vector<Ref<void>>> user_objects = std::make_shared<std::vector<Ref<void>>>();

  std::size_t add(const Node& node, Work work, Indices after) {
    std::sort(after.begin(), after.end());
    steps.push_back({std::move(work), node.id, std::move(after)});
    nodes.push_back(node.handle);
    return steps.size() - 1;
  }

  // Adds the oldest node that can come next, again and again. A child graph is its own steps, and
  // then one that waits for them. It gives the steps that nothing waits for, or none for a cycle.
  std::optional<Indices> add(const Graph& graph, const Indices& before) {
    for (const auto& [handle, own] : graph.user_objects) user_objects->push_back(own.share);
    std::map<std::uint64_t, const Node*> ready;
    std::unordered_map<const Node*, Indices> after;
    for (const auto& [id, node] : graph.nodes) {
      if (node->dependencies.empty()) ready.emplace(id, node.get());
    }
    Indices ends = graph.nodes.empty() ? before : Indices{};
    std::size_t left = graph.nodes.size();
    for (; !ready.empty(); --left) {
      const Node& node = *ready.extract(ready.begin()).mapped();
      std::optional<Indices> earlier = node.dependencies.empty() ? before : after[&node];
      const auto* child = std::get_if<Child>(&node.work);
      if (child != nullptr) earlier = add(*child->graph, *earlier);
      if (!earlier) return std::nullopt;
      const std::size_t own =
          add(node, child != nullptr ? Child{} : node.work, std::move(*earlier));
      if (node.dependents.empty()) ends.push_back(own);
      for (const auto& [id, later] : node.dependents) {
        after[later].push_back(own);
        if (after[later].size() == later->dependencies.size()) ready.emplace(id, later);
      }
    }
    return left == 0 ? std::optional(std::move(ends)) : std::nullopt;
  }
};

// A branch goes on for as long as a step depends on its last one. It gives their number.
std::size_t assign_branches(std::vector<Step>& steps) {
  Indices tails;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Indices& after = steps[i].after;
    const auto tail = std::find_if(after.begin(), after.end(), [&](std::size_t earlier) {
      return tails[steps[earlier].branch] == earlier;
    });
    steps[i].branch = tail != after.end() ? steps[*tail].branch : tails.size();
    tails.resize(std::max(tails.size(), steps[i].branch + 1));
    tails[steps[i].branch] = i;
  }
  return tails.size();
}

}  // namespace

Step& step_of(Call& call, CUgraphExec handle, CUgraphNode node) {
  Executable& executable = *get_executable(call, handle);
  const auto found = executable.step_of_node.find(get_node(call, node)->id);
  if (found == executable.step_of_node.end())
    call.invalid(compose("{} was not made from {}.", executable, *get_node(call, node)));
  return executable.steps[found->second];
}

Ref<Executable> instantiate(Call& call, Graph& graph, std::uint64_t flags) {
  const Ref<Context> context = call.context();
  if (find<Executable>(call.state, graph.executable))
    forbid_with_memory(call, graph, "have two executable graphs at once");
  Plan plan;
  if (!plan.add(graph, {})) return nullptr;
  Ref<Executable> executable = call.add<Executable>(context);
  executable->flags = flags;
  executable->user_objects = plan.user_objects;
  executable->branches.resize(assign_branches(plan.steps));
  executable->steps = std::move(plan.steps);
  for (const Step& step : executable->steps) hold_memory(step.work);
  for (const Step& step : executable->steps)
    executable->step_of_node.emplace(step.node, executable->step_of_node.size());
  graph.executable = executable->handle;
  return executable;
}

Update update(Call& call, Executable& executable, const Graph& graph) {
  std::vector<Step>& steps = executable.steps;
  Plan plan;
  if (!plan.add(graph, {}) || plan.steps.size() != steps.size())
    return {CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED};
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (plan.steps[i].after != steps[i].after)
      return {CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, plan.nodes[i]};
    if (plan.steps[i].work.index() != steps[i].work.index())
      return {CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED, plan.nodes[i]};
  }
  for (std::size_t i = 0; i < steps.size(); ++i) {
    hold_memory(plan.steps[i].work);
    let_go_of_memory(call.state, steps[i].work, call.site.name);
    steps[i].work = std::move(plan.steps[i].work);
  }
  executable.user_objects = plan.user_objects;
  return {};
}

void require_launchable(Call& call, const Executable& executable) {
  if ((executable.flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH) != 0) return;
  for (const Step& step : executable.steps) {
    const auto* allocate = std::get_if<Allocate>(&step.work);
    if (allocate != nullptr && allocate->block->end_number == 0)
      call.invalid(compose("nothing has freed {} since the last launch.", *allocate->block));
  }
}

void end_executable(State& state, Executable& executable, const char* call) {
  for (const Step& step : std::exchange(executable.steps, {}))
    let_go_of_memory(state, step.work, call);
  for (const Mark& branch : std::exchange(executable.branches, {})) state.order.retire(branch);
  executable.step_of_node.clear();
  executable.user_objects.reset();
}

}  // namespace cudaload::sim::model
