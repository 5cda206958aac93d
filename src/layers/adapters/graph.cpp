#include "layers/adapters/adapter.hpp"

namespace cudaload::layers::adapters {
namespace {

template <Slot slot, const auto& older>
int change_edges(void* graph, Ptr from, Ptr to, const EdgeData* edges, std::size_t count) {
  if (!are_plain(edges, count)) return refuse(slot, edge_data_feature);
  return served[older](graph, from, to, count);
}

// Runs a query that fills `nodes` with up to `*count` items, and describes their edges as plain.
// cuGraphGetEdges clears the rest of the caller's arrays too; the other queries leave it.
template <typename Query>
int query_edges(Ptr nodes, EdgeData* edges, const std::size_t* count, bool clears, Query query) {
  if (edges == nullptr) return query();
  if (nodes == nullptr || count == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const std::size_t room = *count;
  const int result = query();
  if (result == CUDA_SUCCESS)
    std::fill_n(edges, clears ? room : std::min(room, *count), EdgeData{});
  return result;
}

int get_edges_v2(void* graph, Ptr from, Ptr to, EdgeData* edges, std::size_t* count) {
  return query_edges(from, edges, count, true,
                     [&] { return served[cuGraphGetEdges](graph, from, to, count); });
}

template <const auto& older>
int get_neighbours(void* node, Ptr nodes, EdgeData* edges, std::size_t* count) {
  return query_edges(nodes, edges, count, false, [&] { return served[older](node, nodes, count); });
}

int add_node_v2(void** node, void* graph, Ptr dependencies, const EdgeData* edges,
                std::size_t count, void* parameters) {
  if (!are_plain(edges, count)) return refuse(cuGraphAddNode_v2, edge_data_feature);
  return served[cuGraphAddNode](node, graph, dependencies, count, parameters);
}

// The driver ignores `kernel` and `context` when there is a function.
template <Slot slot, const auto& older, typename... Leading>
int with_kernel_node(const KernelNode* parameters, Leading... leading) {
  if (parameters != nullptr && parameters->function == nullptr && parameters->kernel != nullptr) {
    return refuse(slot, "a node that names a CUkernel and no CUfunction");
  }
  return served[older](leading..., parameters);
}

int add_kernel_node_v2(void** node, void* graph, Ptr dependencies, std::size_t count,
                       const KernelNode* parameters) {
  return with_kernel_node<cuGraphAddKernelNode_v2, cuGraphAddKernelNode>(parameters, node, graph,
                                                                         dependencies, count);
}

int set_kernel_node_v2(void* node, const KernelNode* parameters) {
  return with_kernel_node<cuGraphKernelNodeSetParams_v2, cuGraphKernelNodeSetParams>(parameters,
                                                                                     node);
}

int set_exec_kernel_node_v2(void* exec, void* node, const KernelNode* parameters) {
  return with_kernel_node<cuGraphExecKernelNodeSetParams_v2, cuGraphExecKernelNodeSetParams>(
      parameters, exec, node);
}

int get_kernel_node_v2(void* node, KernelNode* parameters) {
  const int result = served[cuGraphKernelNodeGetParams](node, parameters);
  if (result == CUDA_SUCCESS) parameters->kernel = parameters->context = nullptr;
  return result;
}

int update_v2(void* exec, void* graph, UpdateResult* outcome) {
  if (outcome == nullptr) return CUDA_ERROR_INVALID_VALUE;
  outcome->node = outcome->from_node = nullptr;
  return served[cuGraphExecUpdate](exec, graph, &outcome->node, &outcome->result);
}

int instantiate_with_flags(void** exec, void* graph, std::uint64_t flags) {
  if (flags != 0) return refuse(cuGraphInstantiateWithFlags, "any flag");
  return served[cuGraphInstantiate_v2](exec, graph, nullptr, nullptr, 0);
}

}  // namespace

void for_each_graph_adapter(const AdapterVisitor& visit) {
  CUDALOAD_ADAPT(cuGraphAddDependencies_v2, cuGraphAddDependencies,
                 (change_edges<cuGraphAddDependencies_v2, cuGraphAddDependencies>));
  CUDALOAD_ADAPT(cuGraphRemoveDependencies_v2, cuGraphRemoveDependencies,
                 (change_edges<cuGraphRemoveDependencies_v2, cuGraphRemoveDependencies>));
  CUDALOAD_ADAPT(cuGraphGetEdges_v2, cuGraphGetEdges, get_edges_v2);
  CUDALOAD_ADAPT(cuGraphNodeGetDependencies_v2, cuGraphNodeGetDependencies,
                 get_neighbours<cuGraphNodeGetDependencies>);
  CUDALOAD_ADAPT(cuGraphNodeGetDependentNodes_v2, cuGraphNodeGetDependentNodes,
                 get_neighbours<cuGraphNodeGetDependentNodes>);
  CUDALOAD_ADAPT(cuGraphAddNode_v2, cuGraphAddNode, add_node_v2);
  CUDALOAD_ADAPT(cuGraphAddKernelNode_v2, cuGraphAddKernelNode, add_kernel_node_v2);
  CUDALOAD_ADAPT(cuGraphKernelNodeGetParams_v2, cuGraphKernelNodeGetParams, get_kernel_node_v2);
  CUDALOAD_ADAPT(cuGraphKernelNodeSetParams_v2, cuGraphKernelNodeSetParams, set_kernel_node_v2);
  CUDALOAD_ADAPT(cuGraphExecKernelNodeSetParams_v2, cuGraphExecKernelNodeSetParams,
                 set_exec_kernel_node_v2);
  CUDALOAD_ADAPT(cuGraphExecUpdate_v2, cuGraphExecUpdate, update_v2);
  CUDALOAD_ADAPT(cuGraphInstantiateWithFlags, cuGraphInstantiate_v2, instantiate_with_flags);
}

}  // namespace cudaload::layers::adapters
