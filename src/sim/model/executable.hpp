// A graph that is ready to launch: its work in one list, with that of its child graphs.
#pragma once

#include "sim/model/graph.hpp"

namespace cudaload::sim::model {

struct Step {
  Work work;
  std::uint64_t node;              ///< The id of the node that it was made from.
  std::vector<std::size_t> after;  ///< The steps that it depends on, which are earlier in the list.
  std::size_t branch = 0;          ///< The step before it on this branch is one of those.
  bool is_enabled = true;
};

struct Executable : Object {
  static constexpr Type own_type = Type::executable;
  std::uint64_t flags = 0;
  std::vector<Step> steps;
  std::unordered_map<std::uint64_t, std::size_t> step_of_node;
  Ref<const void> user_objects;  ///< A share in each that its graph had.
  Marks branches;
  Mark last;  ///< The end of its latest launch.
};

inline Ref<Executable> get_executable(Call& call, CUgraphExec handle) {
  return call.get<Executable>(handle, CUDA_ERROR_INVALID_VALUE);
}

/// The step that was made from a node.
Step& step_of(Call& call, CUgraphExec handle, CUgraphNode node);

/// Null if the graph has a cycle.
Ref<Executable> instantiate(Call& call, Graph& graph, std::uint64_t flags);

struct Update {
  CUgraphExecUpdateResult result = CU_GRAPH_EXEC_UPDATE_SUCCESS;
  Handle node = 0;  ///< The one at fault, if one is.
};

/// Takes the work of a graph with the same shape. Nodes are paired in the order of their making.
Update update(Call& call, Executable& executable, const Graph& graph);

/// Ends the call if what the last launch has allocated is in the way of another.
void require_launchable(Call& call, const Executable& executable);

void end_executable(State& state, Executable& executable, const char* call);

}  // namespace cudaload::sim::model
