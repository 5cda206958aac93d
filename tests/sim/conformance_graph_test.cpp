// Graphs that are built node by node: the same results on the simulator and on a GPU.
#include <tuple>

#include "sim/support.hpp"

using namespace test;

namespace {

using Nodes = std::vector<CUgraphNode>;

CUgraph new_graph() { return get(cuGraphCreate, 0); }

CUgraphNode add_empty(CUgraph graph, const Nodes& after = {}) {
  return get(cuGraphAddEmptyNode, graph, after.data(), after.size());
}

CUDA_MEMSET_NODE_PARAMS filling(CUdeviceptr data, unsigned value) {
  return {data, 0, value, 4, 1, 1};
}

CUgraphNode add_fill(CUgraph graph, CUdeviceptr data, unsigned value, const Nodes& after = {}) {
  const auto shape = filling(data, value);
  return get(cuGraphAddMemsetNode, graph, after.data(), after.size(), &shape, get(cuCtxGetCurrent));
}

/// The parameters of a node that does `*data = (*data + 3) * factor`.
struct Scaling {
  Scaling(CUdeviceptr address, unsigned by) : factor(by), data(address) {
    node.func = kernel("scale");
    node.gridDimX = node.gridDimY = node.gridDimZ = 1;
    node.blockDimX = node.blockDimY = node.blockDimZ = 1;
    node.kernelParams = arguments.data();
  }

  unsigned factor;
  CUdeviceptr data;
  std::array<void*, 2> arguments{&factor, &data};
  CUDA_KERNEL_NODE_PARAMS node{};
};

CUgraphNode add_scale(CUgraph graph, CUdeviceptr data, unsigned factor, const Nodes& after = {}) {
  const Scaling scaling(data, factor);
  return get(cuGraphAddKernelNode, graph, after.data(), after.size(), &scaling.node);
}

#if CUDA_VERSION >= 13000
#define NO_EDGE_DATA nullptr,
#else
#define NO_EDGE_DATA
#endif

CUresult add_edge(CUgraph graph, CUgraphNode from, CUgraphNode to) {
  return cuGraphAddDependencies(graph, &from, &to, NO_EDGE_DATA 1);
}

CUresult remove_edge(CUgraph graph, CUgraphNode from, CUgraphNode to) {
  return cuGraphRemoveDependencies(graph, &from, &to, NO_EDGE_DATA 1);
}

std::size_t count_edges(CUgraph graph) {
  std::size_t count = 0;
  OK(cuGraphGetEdges(graph, nullptr, nullptr, NO_EDGE_DATA & count));
  return count;
}

CUgraphExecUpdateResult update(CUgraphExec executable, CUgraph graph) {
#if CUDA_VERSION >= 12000
  CUgraphExecUpdateResultInfo outcome{};
  const CUresult code = cuGraphExecUpdate(executable, graph, &outcome);
  const CUgraphExecUpdateResult result = outcome.result;
#else
  CUgraphNode node = nullptr;
  CUgraphExecUpdateResult result{};
  const CUresult code = cuGraphExecUpdate(executable, graph, &node, &result);
#endif
  CHECK(code == (result == CU_GRAPH_EXEC_UPDATE_SUCCESS ? CUDA_SUCCESS
                                                        : CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE));
  return result;
}

unsigned result_of(CUgraphExec executable, CUdeviceptr data) {
  replay(executable, nullptr);
  return download(data, 1)[0];
}

}  // namespace

CONFORMS("Nodes run in the order of their edges, not of their making") {
  const CUdeviceptr data = filled(1, 0);
  CUgraph graph = new_graph();
  CUgraphNode last = add_scale(graph, data, 10);
  CUgraphNode first = add_fill(graph, data, 1);
  CUgraphNode middle = add_scale(graph, data, 2, {first});
  OK(add_edge(graph, middle, last));
  CHECK(result_of(instantiate(graph), data) == 110);

  OK(cuGraphDestroyNode(middle));
  CHECK(count_edges(graph) == 0);
  OK(add_edge(graph, first, last));
  CHECK(result_of(instantiate(graph), data) == 40);
  CHECK(result_of(instantiate(new_graph()), data) == 40);
}

CONFORMS("Edges join two nodes of one graph, once, and form no cycle") {
  CUgraph graph = new_graph();
  CUgraphNode first = add_empty(graph);
  CUgraphNode second = add_empty(graph, {first});
  GIVES(INVALID_VALUE, add_edge(graph, first, second));
  GIVES(INVALID_VALUE, add_edge(graph, first, first));
  GIVES(INVALID_VALUE, add_edge(graph, first, add_empty(new_graph())));
  GIVES(INVALID_VALUE, remove_edge(graph, second, first));
  OK(add_edge(graph, second, first));
  CUgraphExec executable = nullptr;
  GIVES(INVALID_VALUE, cuGraphInstantiateWithFlags(&executable, graph, 0));
  OK(remove_edge(graph, first, second));
  OK(cuGraphInstantiateWithFlags(&executable, graph, 0));
}

CONFORMS("Lists of nodes are cut to their room, or padded with nulls") {
  CUgraph graph = new_graph();
  CUgraphNode first = add_empty(graph);
  CUgraphNode second = add_empty(graph, {first});
  Nodes room(3, second);
  std::size_t count = 3;
  OK(cuGraphNodeGetDependencies(second, room.data(), NO_EDGE_DATA & count));
  CHECK((count == 1 && room == Nodes{first, nullptr, nullptr}));
  OK(cuGraphNodeGetDependentNodes(first, room.data(), NO_EDGE_DATA & count));
  CHECK(room[0] == second);
  OK(cuGraphGetNodes(graph, room.data(), &count));
  CHECK((count == 1 && room[0] == first));
  OK(cuGraphGetEdges(graph, room.data(), &room[1], NO_EDGE_DATA & count));
  CHECK(room == Nodes{first, second, nullptr});
  count = 0;
  GIVES(INVALID_VALUE, cuGraphGetNodes(graph, room.data(), &count));
}

CONFORMS("A node gives back its parameters") {
  const CUdeviceptr data = filled(64, 0);
  CUgraph graph = new_graph();
  CUDA_KERNEL_NODE_PARAMS launch{};
  CUgraphNode scaling = add_scale(graph, data, 7);
  OK(cuGraphKernelNodeGetParams(scaling, &launch));
  CHECK(*static_cast<unsigned*>(launch.kernelParams[0]) == 7);
  CUDA_MEMSET_NODE_PARAMS fill{};
  GIVES(INVALID_VALUE, cuGraphMemsetNodeGetParams(scaling, &fill));
  OK(cuGraphMemsetNodeGetParams(add_fill(graph, data, 9), &fill));
  CHECK((fill.dst == data && fill.value == 9 && fill.elementSize == 4 && fill.width == 1));

  Numbers host(64);
  CUDA_MEMCPY3D shape{};
  shape.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  shape.srcDevice = data;
  shape.dstMemoryType = CU_MEMORYTYPE_HOST;
  shape.dstHost = host.data();
  shape.srcPitch = shape.dstPitch = 16;
  shape.srcHeight = shape.dstHeight = 4;
  shape.srcXInBytes = shape.WidthInBytes = 8;
  shape.srcY = shape.srcZ = shape.Height = shape.Depth = 2;
  CUgraphNode copy = get(cuGraphAddMemcpyNode, graph, nullptr, 0, &shape, get(cuCtxGetCurrent));
  CUDA_MEMCPY3D kept{};
  OK(cuGraphMemcpyNodeGetParams(copy, &kept));
  const auto members = [](const CUDA_MEMCPY3D& s) {
    return std::tie(s.srcMemoryType, s.srcDevice, s.srcPitch, s.srcHeight, s.srcXInBytes, s.srcY,
                    s.srcZ, s.dstMemoryType, s.dstHost, s.dstPitch, s.dstHeight, s.dstXInBytes,
                    s.dstY, s.dstZ, s.WidthInBytes, s.Height, s.Depth);
  };
  CHECK(members(kept) == members(shape));
  CUgraphNodeType type{};
  OK(cuGraphNodeGetType(copy, &type));
  CHECK(type == CU_GRAPH_NODE_TYPE_MEMCPY);
}

CONFORMS("A graph and its executable graphs are changed apart") {
  const CUdeviceptr data = filled(1, 0);
  CUgraph graph = new_graph();
  CUgraphNode fill = add_fill(graph, data, 1);
  CUgraphNode scaling = add_scale(graph, data, 2, {fill});
  CUgraphExec executable = instantiate(graph);
  OK(cuGraphKernelNodeSetParams(scaling, &std::make_unique<Scaling>(data, 3)->node));
  CHECK(result_of(executable, data) == 8);
  const auto shape = filling(data, 2);
  OK(cuGraphExecMemsetNodeSetParams(executable, fill, &shape, get(cuCtxGetCurrent)));
  OK(cuGraphExecKernelNodeSetParams(executable, scaling,
                                    &std::make_unique<Scaling>(data, 5)->node));
  CHECK(result_of(executable, data) == 25);
  CHECK(result_of(instantiate(graph), data) == 12);
  OK(cuGraphNodeSetEnabled(executable, scaling, 0));
  CHECK(result_of(executable, data) == 2);
  GIVES(INVALID_VALUE, cuGraphExecMemsetNodeSetParams(executable, add_fill(graph, data, 0), &shape,
                                                      get(cuCtxGetCurrent)));
}

CONFORMS("An update takes the work of a graph with the same shape") {
  const CUdeviceptr data = filled(1, 0);
  const auto pair = [&](unsigned value) {
    CUgraph graph = new_graph();
    add_scale(graph, data, 2, {add_fill(graph, data, value)});
    return graph;
  };
  CUgraphExec executable = instantiate(pair(1));
  CHECK(update(executable, pair(7)) == CU_GRAPH_EXEC_UPDATE_SUCCESS);
  CUgraph other = new_graph();
  CUgraphNode first = add_fill(other, data, 0);
  CHECK(update(executable, other) == CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED);
  CUgraphNode second = add_fill(other, data, 0);
  CHECK(update(executable, other) != CU_GRAPH_EXEC_UPDATE_SUCCESS);
  OK(add_edge(other, first, second));
  CHECK(update(executable, other) == CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED);
  CHECK(result_of(executable, data) == 20);
}

CONFORMS("Clones and child graphs are copies") {
  const CUdeviceptr data = filled(1, 0);
  CUgraph inner = new_graph();
  CUgraphNode doubling = add_scale(inner, data, 2);
  add_scale(inner, data, 1, {doubling});
  CUgraph outer = new_graph();
  CUgraphNode fill = add_fill(outer, data, 1);
  CUgraphNode child = get(cuGraphAddChildGraphNode, outer, &fill, 1, inner);
  CUgraphNode hollow = get(cuGraphAddChildGraphNode, outer, &child, 1, new_graph());
  add_scale(outer, data, 10, {hollow});
  OK(cuGraphDestroy(inner));
  OK(cuGraphChildGraphNodeGetGraph(child, &inner));
  CHECK(nodes_of(inner).size() == 2);
  GIVES(INVALID_VALUE, cuGraphDestroy(inner));

  CUgraph copy = get(cuGraphClone, outer);
  const auto shape = filling(data, 2);
  OK(cuGraphMemsetNodeSetParams(get(cuGraphNodeFindInClone, fill, copy), &shape));
  CHECK(result_of(instantiate(outer), data) == 140);
  OK(cuGraphDestroy(outer));
  CHECK(result_of(instantiate(copy), data) == 160);
}

CONFORMS("Event nodes order a graph with other streams") {
  const CUdeviceptr data = filled(1, 0);
  CUevent before = new_event();
  CUevent after = new_event();
  CUgraph graph = new_graph();
  CUgraphNode wait = get(cuGraphAddEventWaitNode, graph, nullptr, 0, before);
  CUgraphNode scaling = add_scale(graph, data, 2, {wait});
  get(cuGraphAddEventRecordNode, graph, &scaling, 1, after);
  CUgraphExec executable = instantiate(graph);
  CUstream side = new_stream();
  CUstream stream = new_stream();
  Gate gate(side);
  OK(cuMemsetD32Async(data, 1, 1, side));
  OK(cuEventRecord(before, side));
  OK(cuGraphLaunch(executable, stream));
  GIVES(NOT_READY, cuEventQuery(after));
  gate.open();
  OK(cuEventSynchronize(after));
  CHECK(download(data, 1) == Numbers{8});
}

CONFORMS("A user object lasts until the last launch of the graph that keeps it") {
  std::promise<void> destroyed;
  const std::future<void> gone = destroyed.get_future();
  const CUhostFn destroy = [](void* own) { static_cast<std::promise<void>*>(own)->set_value(); };
  CUuserObject object =
      get(cuUserObjectCreate, &destroyed, destroy, 2, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  CUgraph graph = new_graph();
  add_fill(graph, allocate(4), 1);
  OK(cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE));
  OK(cuUserObjectRelease(object, 1));
  OK(cuGraphRetainUserObject(graph, object, 1, 0));
  CUgraphExec executable = instantiate(graph);
  OK(cuGraphReleaseUserObject(graph, object, 2));
  CUstream stream = new_stream();
  Gate gate(stream);
  OK(cuGraphLaunch(executable, stream));
  OK(cuGraphExecDestroy(executable));
  CHECK(gone.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout);
  gate.open();
  OK(cuStreamSynchronize(stream));
  REQUIRE(gone.wait_for(std::chrono::seconds(10)) == std::future_status::ready);
}

#if CUDA_VERSION >= 12020
CONFORMS("One call adds a node of any type") {
  const CUdeviceptr out = filled(1, 0);
  CUgraph graph = new_graph();
  CUgraphNode last = nullptr;
  const auto add = [&](CUgraphNodeType type, auto fill_in) {
    CUgraphNodeParams node{};
    node.type = type;
    fill_in(node);
    const Nodes after(last != nullptr ? 1 : 0, last);
    OK(cuGraphAddNode(&last, graph, after.data(), NO_EDGE_DATA after.size(), &node));
    return node;
  };
  const CUdeviceptr data = add(CU_GRAPH_NODE_TYPE_MEM_ALLOC, [](CUgraphNodeParams& node) {
                             node.alloc.poolProps.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
                             node.alloc.poolProps.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
                             node.alloc.bytesize = 4;
                           }).alloc.dptr;
  add(CU_GRAPH_NODE_TYPE_MEMSET,
      [&](CUgraphNodeParams& node) { node.memset = {data, 0, 4, 4, 1, 1, get(cuCtxGetCurrent)}; });
  const Scaling scaling(data, 3);
  add(CU_GRAPH_NODE_TYPE_KERNEL, [&](CUgraphNodeParams& node) {
    std::memcpy(&node.kernel, &scaling.node, sizeof scaling.node);
  });
  add(CU_GRAPH_NODE_TYPE_MEMCPY, [&](CUgraphNodeParams& node) {
    node.memcpy.copyCtx = get(cuCtxGetCurrent);
    CUDA_MEMCPY3D& shape = node.memcpy.copyParams;
    shape.srcMemoryType = shape.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    shape.srcDevice = data;
    shape.dstDevice = out;
    shape.WidthInBytes = 4;
    shape.Height = shape.Depth = 1;
  });
  add(CU_GRAPH_NODE_TYPE_MEM_FREE, [&](CUgraphNodeParams& node) { node.free.dptr = data; });
  CUgraphNode again = nullptr;
  GIVES(INVALID_VALUE, cuGraphAddMemFreeNode(&again, graph, &last, 1, data));
  int calls = 0;
  add(CU_GRAPH_NODE_TYPE_HOST, [&](CUgraphNodeParams& node) {
    node.host.fn = [](void* own) { ++*static_cast<int*>(own); };
    node.host.userData = &calls;
  });
  CUgraphExec executable = instantiate(graph);
  CHECK(result_of(executable, out) + result_of(executable, out) == 42);
  CHECK(calls == 2);
}
#endif
