// Runs the same steps through the real driver's own functions and through the adapters, and
// compares all that they observe.
#include <cudaload/table.hpp>

#include "../../examples/square_ptx.h"
#include "loader/fake_driver.hpp"
#include "loader/table_members.hpp"
#include "support/gpu.hpp"

namespace {

using cudaload::Table;

// A table in which each member is found by `find`, in the per-thread flavour if there is one.
template <typename Find>
Table make_table(bool per_thread, Find find) {
  const auto& symbols = test::table_members();
  std::vector<void*> functions;
  for (const std::string& symbol : symbols) {
    const auto flavoured = std::find(symbols.begin(), symbols.end(), symbol + "_ptsz");
    functions.push_back(find(per_thread && flavoured != symbols.end() ? *flavoured : symbol));
  }
  Table table{};
  std::memcpy(&table, functions.data(), sizeof table);
  return table;
}

// Set-up goes through the driver's functions, and each step under test through `cu`.
struct Steps {
  const Table& native;
  const Table& cu;
  std::vector<std::string> seen;

  template <typename Value>
  void see(const char* what, Value value) {
    seen.push_back(what + (" = " + std::to_string(static_cast<long long>(value))));
  }
};
#define SEE(...) steps.see(#__VA_ARGS__, __VA_ARGS__)
#define SET_UP(call) REQUIRE(steps.native.call == CUDA_SUCCESS)

CUstream new_stream(Steps& steps) {
  CUstream stream = nullptr;
  SET_UP(cuStreamCreate(&stream, 0));
  return stream;
}

std::array<unsigned, 4>& mapped_words(Steps& steps) {
  void* memory = nullptr;
  SET_UP(cuMemAllocHost(&memory, 16));
  return *new (memory) std::array<unsigned, 4>{2, 3, 4, 5};
}

CUdeviceptr address(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

void contexts(Steps& steps) {
  const Table& cu = steps.cu;
  CUcontext primary = nullptr;
  CUcontext made = nullptr;
  CUcontext current = nullptr;
  SET_UP(cuCtxGetCurrent(&primary));
  CUctxCreateParams empty{};
  unsigned flags = 0;
  SEE(cu.cuCtxCreate_v3(&made, nullptr, 0, CU_CTX_SCHED_YIELD, 0));
  SET_UP(cuCtxDestroy(made));
  SEE(cu.cuCtxCreate(&made, &empty, 0, 99));
  SEE(cu.cuCtxCreate(&made, nullptr, CU_CTX_SCHED_BLOCKING_SYNC, 0));
  SET_UP(cuCtxGetFlags(&flags));
  SEE(flags);
  CUdevice device = -1;
  SEE(cu.cuCtxGetDevice_v2(&device, primary));
  SEE(device);
  SEE(cu.cuCtxSynchronize_v2(primary));
  SEE(cu.cuCtxSynchronize_v2(nullptr));
  SET_UP(cuCtxGetCurrent(&current));
  SEE(current == made);
  SET_UP(cuCtxDestroy(made));

  CUuuid uuid{};
  SEE(cu.cuDeviceGetUuid(&uuid, 0));
  for (const char byte : uuid.bytes) SEE(byte);
  SEE(cu.cuDeviceGetUuid(&uuid, 99));
  void* function = nullptr;
  auto status = CU_GET_PROC_ADDRESS_SUCCESS;
  for (const char* name : {"cuMemFree", "cuNothing"}) {
    SEE(cu.cuGetProcAddress(name, &function, 11000, 0, &status));
    SEE(address(function) + status);
  }
}

void events(Steps& steps) {
  static const auto pair = [&] {
    std::array<CUevent, 3> made{};
    for (CUevent& event : made) SET_UP(cuEventCreate(&event, 0));
    SET_UP(cuEventRecord(made[0], nullptr));
    SET_UP(cuEventRecord(made[1], nullptr));
    SET_UP(cuEventSynchronize(made[1]));
    return made;
  }();
  float milliseconds = -1;
  SEE(steps.cu.cuEventElapsedTime(&milliseconds, pair[0], pair[1]));
  SEE(milliseconds * 1e6F);
  SEE(steps.cu.cuEventElapsedTime(&milliseconds, pair[0], pair[2]));
}

void managed_memory(Steps& steps) {
  const Table& cu = steps.cu;
  CUstream stream = new_stream(steps);
  constexpr std::size_t bytes = 65536;
  CUdeviceptr memory = 0;
  SET_UP(cuMemAllocManaged(&memory, bytes, CU_MEM_ATTACH_GLOBAL));
  const auto attribute = [&](CUmem_range_attribute which) {
    int value = 0;
    SET_UP(cuMemRangeGetAttribute(&value, sizeof value, which, memory, bytes));
    return value;
  };
  for (const auto& [type, id] : {std::pair(1, 0), {2, 7}, {1, 99}, {1, -1}, {0, 0}}) {
    CUmemLocation location{};
    location.type = static_cast<CUmemLocationType>(type);
    location.id = id;
    for (const int advice : {1, 2, 3, 4, 5, 6}) {
      SEE(type * 1000 + id * 10 + advice);
      SEE(cu.cuMemAdvise(memory, bytes, static_cast<CUmem_advise>(advice), location));
      SEE(attribute(CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY));
      SEE(attribute(CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION));
      SEE(attribute(CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY));
    }
    SEE(cu.cuMemPrefetchAsync(memory, bytes, location, 1, stream));
    SEE(cu.cuMemPrefetchAsync(memory, bytes, location, 0, stream));
    SET_UP(cuStreamSynchronize(stream));
    SEE(attribute(CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION));
  }
  SET_UP(cuMemFree(memory));
}

void batches(Steps& steps) {
  CUstream stream = new_stream(steps);
  auto& words = mapped_words(steps);
  std::array<CUdeviceptr, 2> to{address(&words[2]), address(&words[3])};
  std::array<CUdeviceptr, 2> from{address(&words[1]), address(words.data())};
  std::array<std::size_t, 2> sizes{4, 4};
  const auto copy = [&](std::size_t count, int order, std::size_t start, CUstream on) {
    CUmemcpyAttributes attributes{};
    attributes.srcAccessOrder = static_cast<CUmemcpySrcAccessOrder>(order);
    return steps.cu.cuMemcpyBatchAsync(to.data(), from.data(), sizes.data(), count, &attributes,
                                       &start, 1, on);
  };
  SEE(copy(2, 1, 0, stream));
  SEE(copy(2, 3, 0, stream));
  SEE(copy(0, 1, 0, stream));
  SEE(copy(2, 0, 0, stream));
  SEE(copy(2, 1, 1, stream));
  SEE(copy(2, 1, 0, nullptr));
  SEE(copy(2, 1, 0, CU_STREAM_LEGACY));
  SET_UP(cuCtxSynchronize());
  for (const unsigned word : words) SEE(word);
}

void batches_3d(Steps& steps) {
  CUstream stream = new_stream(steps);
  auto& words = mapped_words(steps);
  CUDA_MEMCPY3D_BATCH_OP operation{};
  operation.src.type = operation.dst.type = CU_MEMCPY_OPERAND_TYPE_POINTER;
  operation.src.op.ptr.ptr = address(words.data());
  operation.dst.op.ptr.ptr = address(&words[2]);
  operation.extent = {4, 2, 1};
  operation.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
  SEE(steps.cu.cuMemcpy3DBatchAsync(1, &operation, 0, stream));
  SEE(steps.cu.cuMemcpy3DBatchAsync(1, &operation, 1, stream));
  SEE(steps.cu.cuMemcpy3DBatchAsync(1, &operation, 0, nullptr));
  SET_UP(cuStreamSynchronize(stream));
  for (const unsigned word : words) SEE(word);
}

void edges(Steps& steps) {
  const Table& cu = steps.cu;
  CUgraph graph = nullptr;
  std::array<CUgraphNode, 2> nodes{};
  SET_UP(cuGraphCreate(&graph, 0));
  for (CUgraphNode& node : nodes) SET_UP(cuGraphAddEmptyNode(&node, graph, nullptr, 0));
  const CUgraphEdgeData plain{};
  SEE(cu.cuGraphAddDependencies(graph, nodes.data(), &nodes[1], &plain, 1));
  SEE(cu.cuGraphAddDependencies(graph, nodes.data(), &nodes[1], nullptr, 1));

  std::array<CUgraphNode, 2> found{};
  std::array<CUgraphNode, 2> to{};
  std::array<CUgraphEdgeData, 2> data{};
  std::size_t count = 0;
  const auto query = [&](auto call) {
    data.fill({9, 9, 9, {}});
    count = 2;
    SEE(call());
    SEE(count);
    SEE(found[0] == nodes[0]);
    SEE(data[0].type * 10 + data[1].type);
  };
  query([&] { return cu.cuGraphGetEdges(graph, found.data(), to.data(), data.data(), &count); });
  query([&] { return cu.cuGraphGetEdges(graph, nullptr, nullptr, nullptr, &count); });
  query([&] { return cu.cuGraphGetEdges(graph, nullptr, nullptr, data.data(), &count); });
  query(
      [&] { return cu.cuGraphNodeGetDependentNodes(nodes[0], found.data(), data.data(), &count); });
  query([&] { return cu.cuGraphNodeGetDependencies(nodes[1], found.data(), data.data(), &count); });
  query([&] { return cu.cuGraphNodeGetDependencies(nodes[1], nullptr, data.data(), &count); });
  SEE(cu.cuGraphRemoveDependencies(graph, nodes.data(), &nodes[1], &plain, 1));
  SEE(cu.cuGraphRemoveDependencies(graph, nodes.data(), &nodes[1], nullptr, 1));
}

void generic_nodes(Steps& steps) {
  CUgraph graph = nullptr;
  CUgraphNode first = nullptr;
  CUgraphNode second = nullptr;
  SET_UP(cuGraphCreate(&graph, 0));
  CUgraphNodeParams parameters{};
  parameters.type = CU_GRAPH_NODE_TYPE_EMPTY;
  const CUgraphEdgeData plain{};
  SEE(steps.cu.cuGraphAddNode(&first, graph, nullptr, nullptr, 0, &parameters));
  SEE(steps.cu.cuGraphAddNode(&second, graph, &first, &plain, 1, &parameters));
  std::size_t count = 0;
  SET_UP(cuGraphGetEdges(graph, nullptr, nullptr, nullptr, &count));
  SEE(count);
}

void kernel_nodes(Steps& steps) {
  const Table& cu = steps.cu;
  CUstream stream = new_stream(steps);
  auto& words = mapped_words(steps);
  CUmodule module = nullptr;
  CUDA_KERNEL_NODE_PARAMS parameters{};
  SET_UP(cuModuleLoadData(&module, square_ptx));
  SET_UP(cuModuleGetFunction(&parameters.func, module, "square"));
  void* data = words.data();
  void* argument = &data;
  parameters.gridDimX = parameters.gridDimY = parameters.gridDimZ = 1;
  parameters.blockDimX = parameters.blockDimY = parameters.blockDimZ = 1;
  parameters.kernelParams = &argument;

  CUgraph graph = nullptr;
  CUgraphNode node = nullptr;
  CUgraphExec exec = nullptr;
  const auto launch = [&] {
    SET_UP(cuGraphLaunch(exec, stream));
    SET_UP(cuStreamSynchronize(stream));
    for (const unsigned word : words) SEE(word);
  };
  SET_UP(cuGraphCreate(&graph, 0));
  SEE(cu.cuGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
  SEE(cu.cuGraphInstantiate(&exec, graph, 0));
  launch();
  parameters.blockDimX = 2;
  SEE(cu.cuGraphExecKernelNodeSetParams(exec, node, &parameters));
  launch();

  parameters.blockDimX = 4;
  SEE(cu.cuGraphKernelNodeSetParams(node, &parameters));
  CUDA_KERNEL_NODE_PARAMS stored{};
  SEE(cu.cuGraphKernelNodeGetParams(node, &stored));
  SEE(stored.func == parameters.func && stored.blockDimX == 4);
  CUgraphExecUpdateResultInfo outcome{};
  SEE(cu.cuGraphExecUpdate(exec, graph, &outcome));
  SEE(outcome.result);
  launch();
  CUgraphNode added = nullptr;
  SET_UP(cuGraphAddKernelNode(&added, graph, &node, 1, &parameters));
  SEE(cu.cuGraphExecUpdate(exec, graph, &outcome));
  // The driver's first variant calls this failure "not supported", and its second "topology
  // changed".
  SEE(outcome.result != CU_GRAPH_EXEC_UPDATE_SUCCESS);
  SEE(outcome.errorNode == nullptr && outcome.errorFromNode == nullptr);
}

void capture_status(Steps& steps) {
  CUstream stream = new_stream(steps);
  auto status = CU_STREAM_CAPTURE_STATUS_INVALIDATED;
  CUgraph graph = nullptr;
  SEE(steps.cu.cuStreamGetCaptureInfo(stream, &status, nullptr, &graph, nullptr, nullptr, nullptr));
  SEE(status);
  SET_UP(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
  cuuint64_t id = 0;
  SEE(steps.cu.cuStreamGetCaptureInfo_v2(stream, &status, &id, nullptr, nullptr, nullptr));
  SEE(status + (id != 0 ? 10 : 0));
  SET_UP(cuStreamEndCapture(stream, &graph));
}

void capture_dependencies(Steps& steps) {
  const Table& cu = steps.cu;
  CUstream stream = new_stream(steps);
  SET_UP(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
  CUstreamCaptureStatus status{};
  CUgraph graph = nullptr;
  CUgraphNode node = nullptr;
  const CUgraphNode* dependencies = nullptr;
  const CUgraphEdgeData* data = nullptr;
  std::size_t count = 9;
  SEE(cu.cuStreamGetCaptureInfo(stream, &status, nullptr, &graph, nullptr, nullptr, &count));
  SEE(count);
  SET_UP(cuGraphAddEmptyNode(&node, graph, nullptr, 0));
  const CUgraphEdgeData plain{};
  SEE(cu.cuStreamUpdateCaptureDependencies(stream, &node, &plain, 1, 0));
  SEE(cu.cuStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &dependencies, &data, &count));
  SEE(count == 1 && dependencies[0] == node && data[0].type == 0);
  SEE(cu.cuStreamGetCaptureInfo(stream, &status, nullptr, nullptr, nullptr, &data, &count));
  SET_UP(cuStreamEndCapture(stream, &graph));
}

// The driver may be older than this variant, so the first one says what to expect.
void host_functions(Steps& steps) {
  CUstream stream = new_stream(steps);
  int calls = 0;
  const CUhostFn count = [](void* data) { ++*static_cast<int*>(data); };
  const bool is_native = &steps.cu == &steps.native;
  const CUresult result = is_native ? steps.cu.cuLaunchHostFunc(stream, count, &calls)
                                    : steps.cu.cuLaunchHostFunc_v2(stream, count, &calls, 1);
  SET_UP(cuStreamSynchronize(stream));
  SEE(result);
  SEE(calls);
}

struct Scenario {
  const char* name;
  void (*run)(Steps&);
  int oldest;  ///< The oldest driver on which adapters serve all of it.
};

constexpr std::array<Scenario, 11> scenarios{{
    {"contexts", contexts, 11000},
    {"events", events, 11000},
    {"managed memory", managed_memory, 11000},
    {"batches", batches, 11000},
    {"3D batches", batches_3d, 12080},
    {"edges", edges, 11000},
    {"generic nodes", generic_nodes, 12020},
    {"kernel nodes", kernel_nodes, 11000},
    {"capture status", capture_status, 11000},
    {"capture dependencies", capture_dependencies, 11030},
    {"host functions", host_functions, 11000},
}};

}  // namespace

TEST_CASE("Each adapter gives the same results as the driver's own function", "[gpu]") {
  for (const char* cap : {"12.8", "12.2", "11.8", "11.0"}) {
    if (!test::isolated({{"CUDALOAD_MAX_VERSION", cap}})) continue;
    const auto cuda = test::require_gpu();
    void* driver = test::open_library(cuda.driver_path());
    if (test::find_symbol(driver, "cuMemcpyBatchAsync_v2") == nullptr)
      test::cannot_run("It needs CUDA 13");
    CUcontext context = nullptr;
    REQUIRE(cuDevicePrimaryCtxRetain(&context, 0) == CUDA_SUCCESS);
    REQUIRE(cuCtxSetCurrent(context) == CUDA_SUCCESS);

    for (const bool per_thread : {false, true}) {
      const Table native =
          make_table(per_thread, [&](const auto& name) { return test::find_symbol(driver, name); });
      const Table adapted = make_table(per_thread, test::from_table);
      for (const Scenario& scenario : scenarios) {
        if (scenario.oldest > cuda.driver_version()) continue;
        Steps expected{native, native, {}};
        Steps actual{native, adapted, {}};
        scenario.run(expected);
        scenario.run(actual);
        REQUIRE(actual.seen.size() == expected.seen.size());
        for (std::size_t step = 0; step < actual.seen.size(); ++step) {
          CAPTURE(cap, per_thread, scenario.name, step);
          CHECK(actual.seen[step] == expected.seen[step]);
        }
      }
    }
  }
}
