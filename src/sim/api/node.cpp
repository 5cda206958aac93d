// The nodes of each type: making them, and their parameters in a graph and in an executable one.
#include "layers/adapters/types.hpp"
#include "sim/api/define.hpp"
#include "sim/model/arguments.hpp"
#include "sim/model/executable.hpp"
#include "sim/model/graph_memory.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/launches.hpp"
#include "sim/model/modules.hpp"
#include "sim/model/transfer.hpp"

namespace cudaload::sim::api {
namespace {

using layers::adapters::KernelNode;
using Dependencies = const CUgraphNode*;

constexpr std::size_t first_kernel_node_bytes = offsetof(KernelNode, kernel);

/// The start of CUgraphNodeParams, which an old cuda.h lacks. The parameters follow it.
struct AnyNode {
  int type;
  std::array<int, 3> reserved;
};

/// CUDA_MEMCPY_NODE_PARAMS
struct CopyNode {
  std::array<int, 2> flags;
  CUcontext context;
  CUDA_MEMCPY3D shape;
};

Launch launch_of(Call& call, const KernelNode& node) {
  auto* const context = static_cast<CUcontext>(node.function == nullptr ? node.context : nullptr);
  const Ref<Function> function =
      function_for(call, node.function != nullptr ? node.function : node.kernel,
                   context != nullptr ? call.context(context) : nullptr);
  const auto& g = node.geometry;
  return describe_launch(call, function,
                         {g[0], g[1], g[2], g[3], g[4], g[5], g[6], nullptr, nullptr, 0}, false,
                         node.arguments, node.extra);
}

KernelNode widened(Call& call, const char* first) {
  KernelNode node{};
  std::memcpy(&node, &call.at(first), first_kernel_node_bytes);
  return node;
}

KernelNode node_of(const Launch& launch) {
  const cudaload_sim_launch& s = launch.shape;
  return {pointer_to(launch.function->handle),
          {s.grid[0], s.grid[1], s.grid[2], s.block[0], s.block[1], s.block[2], s.shared_bytes},
          const_cast<void**>(launch.arguments->addresses()),
          nullptr,
          nullptr,
          nullptr};
}

template <typename Transfer>
Transfer not_empty(Call& call, Transfer work) {
  call.require(!is_empty(work.extent), "a node cannot have a size of zero.");
  return work;
}

Copy copy_of(Call& call, const CUDA_MEMCPY3D* shape) {
  return not_empty(call, describe_copy(call, call.at(shape)));
}

Fill fill_of(Call& call, const CUDA_MEMSET_NODE_PARAMS* shape) {
  return not_empty(call, describe_fill(call, call.at(shape)));
}

HostCall host_call_of(Call& call, const CUDA_HOST_NODE_PARAMS* given) {
  call.require(call.at(given).fn != nullptr, "the function is null.");
  return {given->fn, given->userData};
}

Allocate allocation_of(Call& call, CUDA_MEM_ALLOC_NODE_PARAMS& given) {
  call.require(value_of(given.poolProps.allocType) == CU_MEM_ALLOCATION_TYPE_PINNED,
               "the allocation type is not CU_MEM_ALLOCATION_TYPE_PINNED.");
  const Ref<Device>& device = call.device(given.poolProps.location);
  for (std::size_t i = 0; i < given.accessDescCount; ++i) {
    if (call.device((&call.at(given.accessDescs))[i].location) != device)
      call.not_modelled("the access of other devices to a graph's memory");
  }
  Allocate work = allocate_for_graph(call, device, given.bytesize);
  given.dptr = work.block->address;
  return work;
}

Free free_of(Call& call, CUdeviceptr address) {
  return {block_to_release(call, address, {Memory::graph})};
}

// Each later variant of a type's parameters starts with the first.
Work work_of(Call& call, AnyNode& node) {
  void* const given = &node + 1;
  switch (node.type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return launch_of(call, *static_cast<KernelNode*>(given));
    case CU_GRAPH_NODE_TYPE_MEMCPY: return copy_of(call, &static_cast<CopyNode*>(given)->shape);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return fill_of(call, static_cast<CUDA_MEMSET_NODE_PARAMS*>(given));
    case CU_GRAPH_NODE_TYPE_HOST:
      return host_call_of(call, static_cast<CUDA_HOST_NODE_PARAMS*>(given));
    case CU_GRAPH_NODE_TYPE_GRAPH: {
      const auto* words = static_cast<CUgraph*>(given);
      if (words[1] != nullptr) call.not_modelled("moving a graph into another");
      return Child{get_graph(call, words[0])};
    }
    case CU_GRAPH_NODE_TYPE_EMPTY: return Nothing{};
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT: return Wait{call.get<Event>(*static_cast<CUevent*>(given))};
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      return Record{call.get<Event>(*static_cast<CUevent*>(given))};
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      return allocation_of(call, *static_cast<CUDA_MEM_ALLOC_NODE_PARAMS*>(given));
    case CU_GRAPH_NODE_TYPE_MEM_FREE: return free_of(call, *static_cast<CUdeviceptr*>(given));
    default: call.not_modelled(compose("graph nodes of type {}", node.type));
  }
}

// What can fail is checked before the work is described, since that may allocate.
template <typename Describe>
void add(Call& call, CUgraphNode* out, CUgraph handle, Dependencies list, std::size_t count,
         Describe describe) {
  CUgraphNode& node = call.at(out);
  const Ref<Graph> graph = get_graph(call, handle);
  const Nodes dependencies = nodes_of(call, *graph, list, count);
  put_handle(node, *add_node(call, *graph, dependencies, describe()));
}

template <typename Kind>
const Kind& get(Call& call, CUgraphNode handle) {
  const Node& node = *get_node(call, handle);
  if (const Kind* work = std::get_if<Kind>(&node.work)) return *work;
  call.invalid(compose("{} is of another type.", node));
}

// A launch stays cooperative, which is no parameter but an attribute.
void replace(Call& call, Work& kept, Work work) {
  call.require(kept.index() == work.index(), "the node is of another type.");
  if (auto* launch = std::get_if<Launch>(&work))
    launch->is_cooperative = std::get<Launch>(kept).is_cooperative;
  kept = std::move(work);
}

void set(Call& call, CUgraphNode node, Work work) {
  replace(call, get_node(call, node)->work, std::move(work));
}

void set(Call& call, CUgraphExec graph, CUgraphNode node, Work work) {
  replace(call, step_of(call, graph, node).work, std::move(work));
}

Work new_work_of(Call& call, AnyNode* given) {
  const int type = call.at(given).type;
  call.require(type != CU_GRAPH_NODE_TYPE_MEM_ALLOC && type != CU_GRAPH_NODE_TYPE_MEM_FREE,
               "a node that allocates or frees cannot be changed.");
  if (type == CU_GRAPH_NODE_TYPE_GRAPH) call.not_modelled("replacing a child graph");
  return work_of(call, *given);
}

}  // namespace

CUDALOAD_MODEL(cuGraphNodeGetType, Call& call, CUgraphNode node, int* type) {
  call.at(type) = type_of(get_node(call, node)->work);
}

CUDALOAD_MODEL(cuGraphAddNode, Call& call, CUgraphNode* out, CUgraph graph, Dependencies list,
               std::size_t count, AnyNode* given) {
  add(call, out, graph, list, count, [&] { return work_of(call, call.at(given)); });
}

CUDALOAD_MODEL(cuGraphNodeSetParams, Call& call, CUgraphNode node, AnyNode* given) {
  set(call, node, new_work_of(call, given));
}

CUDALOAD_MODEL(cuGraphExecNodeSetParams, Call& call, CUgraphExec graph, CUgraphNode node,
               AnyNode* given) {
  set(call, graph, node, new_work_of(call, given));
}

CUDALOAD_MODEL(cuGraphAddEmptyNode, Call& call, CUgraphNode* out, CUgraph graph, Dependencies list,
               std::size_t count) {
  add(call, out, graph, list, count, [] { return Nothing{}; });
}

CUDALOAD_MODEL(cuGraphAddKernelNode_v2, Call& call, CUgraphNode* out, CUgraph graph,
               Dependencies list, std::size_t count, const KernelNode* given) {
  add(call, out, graph, list, count, [&] { return launch_of(call, call.at(given)); });
}

CUDALOAD_MODEL(cuGraphAddKernelNode, Call& call, CUgraphNode* out, CUgraph graph, Dependencies list,
               std::size_t count, const char* given) {
  add(call, out, graph, list, count, [&] { return launch_of(call, widened(call, given)); });
}

CUDALOAD_MODEL(cuGraphKernelNodeGetParams, Call& call, CUgraphNode node, char* out) {
  const KernelNode own = node_of(get<Launch>(call, node));
  std::memcpy(&call.at(out), &own, first_kernel_node_bytes);
}

CUDALOAD_MODEL(cuGraphKernelNodeSetParams_v2, Call& call, CUgraphNode node,
               const KernelNode* given) {
  set(call, node, launch_of(call, call.at(given)));
}

CUDALOAD_MODEL(cuGraphKernelNodeSetParams, Call& call, CUgraphNode node, const char* given) {
  set(call, node, launch_of(call, widened(call, given)));
}

CUDALOAD_MODEL(cuGraphExecKernelNodeSetParams_v2, Call& call, CUgraphExec graph, CUgraphNode node,
               const KernelNode* given) {
  set(call, graph, node, launch_of(call, call.at(given)));
}

CUDALOAD_MODEL(cuGraphExecKernelNodeSetParams, Call& call, CUgraphExec graph, CUgraphNode node,
               const char* given) {
  set(call, graph, node, launch_of(call, widened(call, given)));
}

CUDALOAD_MODEL(cuGraphAddMemcpyNode, Call& call, CUgraphNode* out, CUgraph graph, Dependencies list,
               std::size_t count, const CUDA_MEMCPY3D* shape, CUcontext context) {
  call.context(context);
  add(call, out, graph, list, count, [&] { return copy_of(call, shape); });
}

CUDALOAD_MODEL(cuGraphMemcpyNodeGetParams, Call& call, CUgraphNode node, CUDA_MEMCPY3D* out) {
  call.at(out) = shape_of(get<Copy>(call, node));
}

CUDALOAD_MODEL(cuGraphMemcpyNodeSetParams, Call& call, CUgraphNode node,
               const CUDA_MEMCPY3D* shape) {
  set(call, node, copy_of(call, shape));
}

CUDALOAD_MODEL(cuGraphExecMemcpyNodeSetParams, Call& call, CUgraphExec graph, CUgraphNode node,
               const CUDA_MEMCPY3D* shape, CUcontext context) {
  call.context(context);
  set(call, graph, node, copy_of(call, shape));
}

CUDALOAD_MODEL(cuGraphAddMemsetNode, Call& call, CUgraphNode* out, CUgraph graph, Dependencies list,
               std::size_t count, const CUDA_MEMSET_NODE_PARAMS* shape, CUcontext context) {
  call.context(context);
  add(call, out, graph, list, count, [&] { return fill_of(call, shape); });
}

CUDALOAD_MODEL(cuGraphMemsetNodeGetParams, Call& call, CUgraphNode node,
               CUDA_MEMSET_NODE_PARAMS* out) {
  call.at(out) = shape_of(get<Fill>(call, node));
}

CUDALOAD_MODEL(cuGraphMemsetNodeSetParams, Call& call, CUgraphNode node,
               const CUDA_MEMSET_NODE_PARAMS* shape) {
  set(call, node, fill_of(call, shape));
}

CUDALOAD_MODEL(cuGraphExecMemsetNodeSetParams, Call& call, CUgraphExec graph, CUgraphNode node,
               const CUDA_MEMSET_NODE_PARAMS* shape, CUcontext context) {
  call.context(context);
  set(call, graph, node, fill_of(call, shape));
}

CUDALOAD_MODEL(cuGraphAddHostNode, Call& call, CUgraphNode* out, CUgraph graph, Dependencies list,
               std::size_t count, const CUDA_HOST_NODE_PARAMS* given) {
  add(call, out, graph, list, count, [&] { return host_call_of(call, given); });
}

CUDALOAD_MODEL(cuGraphHostNodeGetParams, Call& call, CUgraphNode node, CUDA_HOST_NODE_PARAMS* out) {
  const auto& work = get<HostCall>(call, node);
  call.at(out) = {work.function, work.user};
}

CUDALOAD_MODEL(cuGraphHostNodeSetParams, Call& call, CUgraphNode node,
               const CUDA_HOST_NODE_PARAMS* given) {
  set(call, node, host_call_of(call, given));
}

CUDALOAD_MODEL(cuGraphExecHostNodeSetParams, Call& call, CUgraphExec graph, CUgraphNode node,
               const CUDA_HOST_NODE_PARAMS* given) {
  set(call, graph, node, host_call_of(call, given));
}

CUDALOAD_MODEL(cuGraphAddChildGraphNode, Call& call, CUgraphNode* out, CUgraph graph,
               Dependencies list, std::size_t count, CUgraph child) {
  add(call, out, graph, list, count, [&] { return Child{get_graph(call, child)}; });
}

CUDALOAD_MODEL(cuGraphChildGraphNodeGetGraph, Call& call, CUgraphNode node, CUgraph* out) {
  put_handle(call.at(out), *get<Child>(call, node).graph);
}

CUDALOAD_MODEL(cuGraphAddEventRecordNode, Call& call, CUgraphNode* out, CUgraph graph,
               Dependencies list, std::size_t count, CUevent event) {
  add(call, out, graph, list, count, [&] { return Record{call.get<Event>(event)}; });
}

CUDALOAD_MODEL(cuGraphEventRecordNodeGetEvent, Call& call, CUgraphNode node, CUevent* out) {
  put_handle(call.at(out), *get<Record>(call, node).event);
}

CUDALOAD_MODEL(cuGraphEventRecordNodeSetEvent, Call& call, CUgraphNode node, CUevent event) {
  set(call, node, Record{call.get<Event>(event)});
}

CUDALOAD_MODEL(cuGraphExecEventRecordNodeSetEvent, Call& call, CUgraphExec graph, CUgraphNode node,
               CUevent event) {
  set(call, graph, node, Record{call.get<Event>(event)});
}

CUDALOAD_MODEL(cuGraphAddEventWaitNode, Call& call, CUgraphNode* out, CUgraph graph,
               Dependencies list, std::size_t count, CUevent event) {
  add(call, out, graph, list, count, [&] { return Wait{call.get<Event>(event)}; });
}

CUDALOAD_MODEL(cuGraphEventWaitNodeGetEvent, Call& call, CUgraphNode node, CUevent* out) {
  put_handle(call.at(out), *get<Wait>(call, node).event);
}

CUDALOAD_MODEL(cuGraphEventWaitNodeSetEvent, Call& call, CUgraphNode node, CUevent event) {
  set(call, node, Wait{call.get<Event>(event)});
}

CUDALOAD_MODEL(cuGraphExecEventWaitNodeSetEvent, Call& call, CUgraphExec graph, CUgraphNode node,
               CUevent event) {
  set(call, graph, node, Wait{call.get<Event>(event)});
}

CUDALOAD_MODEL(cuGraphAddMemAllocNode, Call& call, CUgraphNode* out, CUgraph graph,
               Dependencies list, std::size_t count, CUDA_MEM_ALLOC_NODE_PARAMS* given) {
  add(call, out, graph, list, count, [&] { return allocation_of(call, call.at(given)); });
}

CUDALOAD_MODEL(cuGraphMemAllocNodeGetParams, Call& call, CUgraphNode node,
               CUDA_MEM_ALLOC_NODE_PARAMS* out) {
  const Block& block = *get<Allocate>(call, node).block;
  call.at(out) = {};
  out->poolProps.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  out->poolProps.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  out->poolProps.location.id = block.device->ordinal;
  out->bytesize = block.size;
  out->dptr = block.address;
}

CUDALOAD_MODEL(cuGraphAddMemFreeNode, Call& call, CUgraphNode* out, CUgraph graph,
               Dependencies list, std::size_t count, CUdeviceptr address) {
  add(call, out, graph, list, count, [&] { return free_of(call, address); });
}

CUDALOAD_MODEL(cuGraphMemFreeNodeGetParams, Call& call, CUgraphNode node, CUdeviceptr* out) {
  call.at(out) = get<Free>(call, node).block->address;
}

}  // namespace cudaload::sim::api
