#include "sim/model/graph.hpp"

#include "sim/model/capture.hpp"
#include "sim/model/graph_memory.hpp"
#include "sim/model/lifetime.hpp"

namespace cudaload::sim::model {
namespace {

constexpr unsigned max_depth = 100;

}  // namespace

Ref<Graph> make_graph(Call& call) { return call.add<Graph>(call.device(0)); }

Ref<Graph> clone(Call& call, const Graph& graph, unsigned depth) {
  forbid_with_memory(call, graph, "be copied");
  if (depth > max_depth) call.not_modelled(compose("graphs more than {} deep", max_depth));
  Ref<Graph> copy = make_graph(call);
  copy->depth = depth;
  copy->can_leak = depth == 0;
  copy->user_objects = graph.user_objects;
  try {
    std::map<const Node*, Node*> twins;
    for (const auto& [id, node] : graph.nodes) {
      twins[node.get()] = add_node(call, *copy, {}, node->work).get();
      copy->clones[node->handle] = twins[node.get()]->handle;
    }
    for (const auto& [node, twin] : twins) {
      for (const auto& [id, earlier] : node->dependencies) connect(*twins[earlier], *twin);
    }
  } catch (...) {
    end(call.state, copy, call.site.name);
    throw;
  }
  return copy;
}

Ref<Node> add_node(Call& call, Graph& graph, const Nodes& dependencies, Work work) {
  const auto* free = std::get_if<Free>(&work);
  if (free != nullptr && free->block->kind != Memory::graph)
    call.invalid(compose("a graph frees only what a graph allocates, and not {}.", *free->block));
  const bool manages_memory = free != nullptr || std::holds_alternative<Allocate>(work);
  if (manages_memory && graph.depth != 0) {
    hold_memory(work);
    let_go_of_memory(call.state, work, call.site.name);
    call.invalid("a child graph cannot allocate or free memory.", CUDA_ERROR_NOT_SUPPORTED);
  }
  if (free != nullptr && !graph.freed.insert(free->block->id).second)
    call.violation(CUDA_ERROR_INVALID_VALUE, CUDALOAD_SIM_DOUBLE_FREE,
                   compose("{} frees {} already.", graph, *free->block));
  if (auto* child = std::get_if<Child>(&work))
    child->graph = clone(call, *child->graph, graph.depth + 1);
  Ref<Node> node = call.add<Node>(graph.device);
  node->can_leak = false;
  node->graph = &graph;
  graph.manages_memory |= manages_memory;
  node->work = std::move(work);
  hold_memory(node->work);
  graph.nodes.emplace(node->id, node);
  for (const auto& [id, earlier] : dependencies) {
    if (earlier->ended_by == nullptr) connect(*earlier, *node);
  }
  return node;
}

Nodes nodes_of(Call& call, const Graph& graph, const CUgraphNode* list, std::size_t count) {
  Nodes nodes;
  for (std::size_t i = 0; i < count; ++i) {
    const Ref<Node> node = get_node(call, (&call.at(list))[i]);
    if (node->graph != &graph) call.invalid(compose("{} is not in {}.", *node, graph));
    if (!nodes.emplace(node->id, node).second) call.invalid(compose("{} is given twice.", *node));
  }
  return nodes;
}

void connect(Node& from, Node& to) {
  from.dependents.emplace(to.id, &to);
  to.dependencies.emplace(from.id, &from);
}

void disconnect(Node& from, Node& to) {
  from.dependents.erase(to.id);
  to.dependencies.erase(from.id);
}

CUgraphNodeType type_of(const Work& work) {
  return std::visit(Each{[](const Copy&) { return CU_GRAPH_NODE_TYPE_MEMCPY; },
                         [](const Fill&) { return CU_GRAPH_NODE_TYPE_MEMSET; },
                         [](const Launch&) { return CU_GRAPH_NODE_TYPE_KERNEL; },
                         [](const HostCall&) { return CU_GRAPH_NODE_TYPE_HOST; },
                         [](const Record&) { return CU_GRAPH_NODE_TYPE_EVENT_RECORD; },
                         [](const Wait&) { return CU_GRAPH_NODE_TYPE_WAIT_EVENT; },
                         [](const Allocate&) { return CU_GRAPH_NODE_TYPE_MEM_ALLOC; },
                         [](const Free&) { return CU_GRAPH_NODE_TYPE_MEM_FREE; },
                         [](const Child&) { return CU_GRAPH_NODE_TYPE_GRAPH; },
                         [](const auto&) { return CU_GRAPH_NODE_TYPE_EMPTY; }},
                    work);
}

void forbid_with_memory(Call& call, const Graph& graph, const char* what) {
  if (!graph.manages_memory) return;
  call.invalid(compose("{} allocates or frees memory, so it cannot {}.", graph, what),
               CUDA_ERROR_NOT_SUPPORTED);
}

void end_node(State& state, Node& node, const char* call) {
  while (!node.dependencies.empty()) disconnect(*node.dependencies.begin()->second, node);
  while (!node.dependents.empty()) disconnect(node, *node.dependents.begin()->second);
  const Work work = std::exchange(node.work, Nothing{});
  if (const auto* child = std::get_if<Child>(&work)) end(state, child->graph, call);
  let_go_of_memory(state, work, call);
  std::exchange(node.graph, nullptr)->nodes.erase(node.id);
}

void end_graph(State& state, Graph& graph, const char* call) {
  abandon_capture(state, graph);
  for (const auto& [id, node] : std::exchange(graph.nodes, {})) end(state, node, call);
  graph.clones.clear();
  graph.user_objects.clear();
}

}  // namespace cudaload::sim::model
