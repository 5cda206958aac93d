// Executable graphs: making, updating and launching them.
#include "sim/model/executable.hpp"

#include "sim/api/define.hpp"
#include "sim/model/capture.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/model/submit.hpp"

namespace cudaload::sim::api {
namespace {

// An old cuda.h lacks these: CUgraphInstantiate_flags, and CUDA_GRAPH_INSTANTIATE_PARAMS.
enum Flags : unsigned { auto_free = 1, upload = 2, device_launch = 4, node_priority = 8 };
struct Instantiation {
  enum Result : int { success = 0, error = 1, invalid_structure = 2 };
  std::uint64_t flags;
  CUstream upload_stream;
  CUgraphNode node;
  Result result;
};

Ref<Executable> make_executable(Call& call, CUgraph graph, std::uint64_t flags) {
  call.require((flags & ~std::uint64_t{auto_free | device_launch | node_priority}) == 0,
               "it does not take those flags.");
  if ((flags & device_launch) != 0) call.not_modelled("graphs that a kernel launches");
  return instantiate(call, *get_graph(call, graph), flags);
}

void put_executable(Call& call, CUgraphExec& out, const Ref<Executable>& made) {
  call.require(made != nullptr, "the graph has a cycle.");
  put_handle(out, *made);
}

bool& enabled_of(Call& call, CUgraphExec graph, CUgraphNode node) {
  Step& step = step_of(call, graph, node);
  const CUgraphNodeType type = type_of(step.work);
  call.require(type == CU_GRAPH_NODE_TYPE_KERNEL || type == CU_GRAPH_NODE_TYPE_MEMCPY ||
                   type == CU_GRAPH_NODE_TYPE_MEMSET,
               "only a kernel, a copy or a memset can be turned off.");
  return step.is_enabled;
}

}  // namespace

CUDALOAD_MODEL(cuGraphInstantiateWithFlags, Call& call, CUgraphExec* out, CUgraph graph,
               unsigned long long flags) {
  CUgraphExec& handle = call.at(out);
  put_executable(call, handle, make_executable(call, graph, flags));
}

CUDALOAD_MODEL(cuGraphInstantiate_v2, Call& call, CUgraphExec* out, CUgraph graph,
               CUgraphNode* node, char* log, std::size_t log_size) {
  put(node, nullptr);
  if (log_size != 0) put(log, '\0');
  model_cuGraphInstantiateWithFlags(call, out, graph, 0);
}

CUDALOAD_MODEL(cuGraphInstantiate, Call& call, CUgraphExec* out, CUgraph graph, CUgraphNode* node,
               char* log, std::size_t log_size) {
  model_cuGraphInstantiate_v2(call, out, graph, node, log, log_size);
}

CUDALOAD_MODEL(cuGraphInstantiateWithParams, Call& call, CUgraphExec* out, CUgraph graph,
               Instantiation* given) {
  CUgraphExec& handle = call.at(out);
  call.at(given).node = nullptr;
  given->result = Instantiation::error;
  if ((given->flags & upload) != 0) forbid_in_capture(call, *call.stream(given->upload_stream));
  const Ref<Executable> made = make_executable(call, graph, given->flags & ~std::uint64_t{upload});
  given->result = made ? Instantiation::success : Instantiation::invalid_structure;
  put_executable(call, handle, made);
}

// Its launches that are in a stream still complete.
CUDALOAD_RELEASE(cuGraphExecDestroy, handle, Call& call, CUgraphExec graph) {
  end(call.state, get_executable(call, graph), call.site.name);
}

CUDALOAD_MODEL(cuGraphExecGetFlags, Call& call, CUgraphExec graph, cuuint64_t* flags) {
  call.at(flags) = get_executable(call, graph)->flags;
}

CUDALOAD_MODEL(cuGraphLaunch, Call& call, CUgraphExec handle, CUstream stream) {
  const Ref<Executable> graph = get_executable(call, handle);
  require_launchable(call, *graph);
  submit(call, call.stream(stream), Replay{graph});
}

CUDALOAD_MODEL(cuGraphUpload, Call& call, CUgraphExec graph, CUstream stream) {
  get_executable(call, graph);
  forbid_in_capture(call, *call.stream(stream));
}

// Programs try this and then instantiate again, so a failure is no finding.
CUDALOAD_MODEL(cuGraphExecUpdate, Call& call, CUgraphExec executable, CUgraph graph,
               CUgraphNode* node, int* out) {
  int& result = call.at(out);
  result = CU_GRAPH_EXEC_UPDATE_ERROR;
  const Update outcome = update(call, *get_executable(call, executable), *get_graph(call, graph));
  result = outcome.result;
  put(node, pointer_to<CUgraphNode>(outcome.node));
  if (result != CU_GRAPH_EXEC_UPDATE_SUCCESS) call.result = CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
}

CUDALOAD_MODEL(cuGraphNodeSetEnabled, Call& call, CUgraphExec graph, CUgraphNode node,
               unsigned is_enabled) {
  enabled_of(call, graph, node) = is_enabled != 0;
}

CUDALOAD_MODEL(cuGraphNodeGetEnabled, Call& call, CUgraphExec graph, CUgraphNode node,
               unsigned* is_enabled) {
  call.at(is_enabled) = enabled_of(call, graph, node) ? 1 : 0;
}

}  // namespace cudaload::sim::api
