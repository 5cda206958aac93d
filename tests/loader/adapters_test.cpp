// What each adapter passes to the older entry point, and what it refuses.
#include <cudaload/cudaload.hpp>
#include <cudaload/table.hpp>
#include <set>

#include "loader/fake_driver.hpp"
#include "support/build_facts.hpp"

using test::says;

namespace {

bool capped_at(const char* version) {
  return test::on_fake("recording_driver", {{"CUDALOAD_MAX_VERSION", version}});
}

// A distinct handle that is never followed.
template <typename Handle>
Handle handle(int number) {
  static std::array<char, 8> storage;
  return reinterpret_cast<Handle>(&storage.at(static_cast<std::size_t>(number)));
}

CUmemLocation location(CUmemLocationType type, int id) {
  CUmemLocation made{};
  made.type = type;
  made.id = id;
  return made;
}

void expect_refusal(test::Recorder& driver, CUresult result, const std::string& feature) {
  CHECK(result == CUDA_ERROR_NOT_SUPPORTED);
  CHECK(driver.take().empty());
  CHECK_THAT(cudaload_explain(result), says(feature));
}

const auto graph = handle<CUgraph>(1);
const auto node = handle<CUgraphNode>(2);
const auto stream = handle<CUstream>(3);
const auto exec = handle<CUgraphExec>(4);
constexpr std::size_t one = 1;

}  // namespace

TEST_CASE("Creating a context keeps its flags and affinity, and refuses what it would drop") {
  CUcontext context = nullptr;
  CUexecAffinityParam affinity{};
  CUctxCigParam cig{};
  CUctxCreateParams with_affinity{&affinity, 1, nullptr};
  CUctxCreateParams with_cig{nullptr, 0, &cig};
  CUctxCreateParams empty{};
  if (capped_at("12.4")) {
    test::Recorder driver;
    cuCtxCreate(&context, nullptr, 4, 2);
    driver.expect("cuCtxCreate_v2", &context, 4U, 2);
    cuCtxCreate(&context, &empty, 4, 2);
    driver.expect("cuCtxCreate_v2", &context, 4U, 2);
    cuCtxCreate(&context, &with_affinity, 4, 2);
    driver.expect("cuCtxCreate_v3", &context, &affinity, 1, 4U, 2);
    expect_refusal(driver, cuCtxCreate(&context, &with_cig, 0, 0), "CIG");
  }
  if (capped_at("11.3")) {
    test::Recorder driver;
    expect_refusal(driver, cuCtxCreate(&context, &with_affinity, 0, 0), "affinity");
  }
}

TEST_CASE("A call on a named context leaves the current one as it was, even on failure") {
  if (!capped_at("12.9")) return;
  test::Recorder driver;
  driver.answer = [](const fake::Call& call) {
    return call.symbol == "cuCtxSynchronize" ? 700 : 0;
  };
  CHECK(cuCtxSynchronize_v2(handle<CUcontext>(1)) == CUDA_ERROR_ILLEGAL_ADDRESS);
  const auto calls = driver.take();
  REQUIRE(calls.size() == 3);
  CHECK(calls[0].get<CUcontext>(0) == handle<CUcontext>(1));
  CHECK(calls[2].symbol == "cuCtxPopCurrent_v2");
  CUdevice device = 0;
  cuCtxGetDevice_v2(&device, nullptr);
  driver.expect("cuCtxGetDevice", &device);
}

TEST_CASE("A MIG instance is never given its GPU's UUID") {
  if (!capped_at("11.3")) return;
  test::Recorder driver;
  std::string name = "A100-SXM4-40GB";
  driver.answer = [&name](const fake::Call& call) {
    if (call.symbol == "cuDeviceGetName") name.copy(call.get<char*>(0), name.size());
    return 0;
  };
  CUuuid uuid{};
  CHECK(cuDeviceGetUuid(&uuid, 0) == CUDA_SUCCESS);
  CHECK(driver.take().back().symbol == "cuDeviceGetUuid");
  name += " MIG 1g.5gb";
  CHECK(cuDeviceGetUuid(&uuid, 0) == CUDA_ERROR_NOT_SUPPORTED);
}

TEST_CASE("Memory locations become device numbers, and NUMA nodes are refused") {
  if (!capped_at("12.1")) return;
  test::Recorder driver;
  const CUdeviceptr address = 16;
  const auto numa = location(CU_MEM_LOCATION_TYPE_HOST_NUMA, 1);
  const auto prefer = CU_MEM_ADVISE_SET_PREFERRED_LOCATION;
  cuMemAdvise(address, 1, prefer, location(CU_MEM_LOCATION_TYPE_DEVICE, 3));
  driver.expect("cuMemAdvise", address, one, prefer, 3);
  cuMemAdvise(address, 1, CU_MEM_ADVISE_SET_READ_MOSTLY, numa);
  driver.expect("cuMemAdvise", address, one, CU_MEM_ADVISE_SET_READ_MOSTLY, CU_DEVICE_CPU);
  expect_refusal(driver, cuMemAdvise(address, 1, prefer, numa), "location");

  const auto host = location(CU_MEM_LOCATION_TYPE_HOST, 9);
  cudaload::table().cuMemPrefetchAsync_v2_ptsz(address, 1, host, 0, stream);
  driver.expect("cuMemPrefetchAsync_ptsz", address, one, CU_DEVICE_CPU, stream);
  expect_refusal(driver, cuMemPrefetchAsync(address, 1, numa, 0, stream), "location");
  CHECK(cuMemPrefetchAsync(address, 1, host, 1, stream) == CUDA_ERROR_INVALID_VALUE);
  CHECK(driver.take().empty());
}

TEST_CASE("A batch of copies becomes the older batch, or single copies in stream order") {
  std::array<CUdeviceptr, 2> to{1, 2};
  std::array<CUdeviceptr, 2> from{3, 4};
  std::array<std::size_t, 2> sizes{5, 6};
  CUmemcpyAttributes attributes{};
  attributes.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
  std::size_t start = 0;
  const auto copy = [&] {
    return cuMemcpyBatchAsync(to.data(), from.data(), sizes.data(), 2, &attributes, &start, 1,
                              stream);
  };
  if (capped_at("12.8")) {
    test::Recorder driver;
    copy();
    auto* failed_at = driver.calls.at(0).get<std::size_t*>(7);
    CHECK(failed_at != nullptr);
    driver.expect("cuMemcpyBatchAsync", to.data(), from.data(), sizes.data(), to.size(),
                  &attributes, &start, one, failed_at, stream);
    CUDA_MEMCPY3D_BATCH_OP operation{};
    cuMemcpy3DBatchAsync(1, &operation, 7, stream);
    failed_at = driver.calls.at(0).get<std::size_t*>(2);
    driver.expect("cuMemcpy3DBatchAsync", one, &operation, failed_at, 7ULL, stream);
  }
  if (capped_at("12.6")) {
    test::Recorder driver;
    CHECK(copy() == CUDA_SUCCESS);
    REQUIRE(driver.calls.size() == 2);
    driver.calls.erase(driver.calls.begin());
    driver.expect("cuMemcpyAsync", to[1], from[1], sizes[1], stream);
    attributes.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL;
    expect_refusal(driver, copy(), "during the call");
    start = 1;
    CHECK(copy() == CUDA_ERROR_INVALID_VALUE);
  }
}

TEST_CASE("Plain graph edges pass, and an edge with any byte set is refused") {
  if (!capped_at("12.2")) return;
  test::Recorder driver;
  CUgraphNode first = node;
  CUgraphNode second = nullptr;
  CUgraphNodeParams parameters{};
  CUgraphEdgeData edge{};
  cuGraphAddDependencies(graph, &first, &second, &edge, 1);
  driver.expect("cuGraphAddDependencies", graph, &first, &second, one);
  cuGraphRemoveDependencies(graph, &first, &second, nullptr, 1);
  driver.expect("cuGraphRemoveDependencies", graph, &first, &second, one);
  cuGraphAddNode(&second, graph, &first, &edge, 1, &parameters);
  driver.expect("cuGraphAddNode", &second, graph, &first, one, &parameters);
  cuStreamUpdateCaptureDependencies(stream, &first, &edge, 1, 1);
  driver.expect("cuStreamUpdateCaptureDependencies", stream, &first, one, 1U);

  for (std::size_t byte = 0; byte < sizeof edge; ++byte) {
    edge = {};
    reinterpret_cast<char*>(&edge)[byte] = 1;
    expect_refusal(driver, cuGraphAddDependencies(graph, &first, &second, &edge, 1), "edge");
    expect_refusal(driver, cuGraphRemoveDependencies(graph, &first, &second, &edge, 1), "edge");
    expect_refusal(driver, cuGraphAddNode(&second, graph, &first, &edge, 1, &parameters), "edge");
    expect_refusal(driver, cuStreamUpdateCaptureDependencies(stream, &first, &edge, 1, 0), "edge");
  }
}

TEST_CASE("Queries of edges describe them as plain, within the caller's array") {
  if (!capped_at("12.2")) return;
  test::Recorder driver;
  driver.answer = [](const fake::Call& call) {
    *call.get<std::size_t*>(call.arguments.size() - 1) = 5;
    return 0;
  };
  std::array<CUgraphEdgeData, 2> edges{{{1, 1, 1, {}}, {1, 1, 1, {}}}};
  CUgraphNode found = nullptr;
  std::size_t count = 1;
  cuGraphNodeGetDependentNodes(node, &found, edges.data(), &count);
  driver.expect("cuGraphNodeGetDependentNodes", node, &found, &count);
  CHECK((edges[0].type == 0 && edges[1].type == 1));
  cuGraphNodeGetDependencies(node, nullptr, nullptr, &count);
  driver.expect("cuGraphNodeGetDependencies", node, nullptr, &count);
  cuGraphGetEdges(graph, nullptr, nullptr, nullptr, &count);
  driver.expect("cuGraphGetEdges", graph, nullptr, nullptr, &count);

  CUstreamCaptureStatus status{};
  const CUgraphNode* dependencies = nullptr;
  const CUgraphEdgeData* captured = nullptr;
  cuStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &dependencies, &captured, &count);
  driver.expect("cuStreamGetCaptureInfo_v2", stream, &status, nullptr, nullptr, &dependencies,
                &count);
  CHECK(captured[4].type == 0);
}

TEST_CASE("Kernel nodes, updates and instantiation reach the variants of CUDA 11") {
  if (!capped_at("11.3")) return;
  test::Recorder driver;
  CUDA_KERNEL_NODE_PARAMS parameters{};
  parameters.func = handle<CUfunction>(1);
  parameters.kern = handle<CUkernel>(2);
  CUgraphNode made = nullptr;
  cuGraphAddKernelNode(&made, graph, &node, 1, &parameters);
  driver.expect("cuGraphAddKernelNode", &made, graph, &node, one, &parameters);
  cuGraphExecKernelNodeSetParams(exec, node, &parameters);
  driver.expect("cuGraphExecKernelNodeSetParams", exec, node, &parameters);
  parameters.func = nullptr;
  expect_refusal(driver, cuGraphKernelNodeSetParams(node, &parameters), "CUkernel");
  cuGraphKernelNodeGetParams(node, &parameters);
  driver.expect("cuGraphKernelNodeGetParams", node, &parameters);
  CHECK(parameters.kern == nullptr);

  CUgraphExecUpdateResultInfo outcome{};
  cuGraphExecUpdate(exec, graph, &outcome);
  driver.expect("cuGraphExecUpdate", exec, graph, &outcome.errorNode, &outcome.result);
  CUgraphExec instance = nullptr;
  cuGraphInstantiate(&instance, graph, 0);
  driver.expect("cuGraphInstantiate_v2", &instance, graph, nullptr, nullptr, std::size_t{0});
  expect_refusal(driver, cuGraphInstantiate(&instance, graph, 1), "flag");
}

TEST_CASE("Hiding a variant lets its adapter serve, and hiding the function does not") {
  if (!test::on_fake(
          "recording_driver",
          {{"CUDALOAD_HIDE", "cuEventElapsedTime_v2,cuMemcpyBatchAsync,cuGraphInstantiate"}})) {
    return;
  }
  const auto cuda = cudaload::load();
  CHECK(cuda.entry_point("cuEventElapsedTime").state == cudaload::State::adapted);
  CHECK_FALSE(cuda.has("cuMemcpyBatchAsync"));
  CHECK_FALSE(cuda.has("cuGraphInstantiate"));
}

TEST_CASE("Every variant after 11.0 that a header selects is adapted or left out in the manual") {
  if (!test::isolated({{"CUDALOAD_DRIVER", "none"}})) return;
  const std::string manual =
      test::read_file(std::string(test::source_folder) + "/docs/versions.md");
  const std::size_t left_out = manual.find("## Left out");
  REQUIRE(left_out != std::string::npos);
  std::set<std::string> selected;
  for (int version = 11070; version <= CUDALOAD_CATALOG_VERSION; version += 10) {
    const auto cuda = cudaload::load(version);
    for (const auto& entry : cuda.entry_points())
      selected.insert(cuda.entry_point(entry.name).symbol);
  }
  for (const auto& entry : cudaload::catalog()) {
    const std::string symbol = entry.symbol;
    if (entry.library != cudaload::Library::cuda || symbol.find("_pt") != std::string::npos)
      continue;
    if (entry.adapted_since < entry.since) {
      CHECK_THAT(manual.substr(0, left_out), says("`" + symbol + "`"));
    } else if (symbol != entry.name && entry.since > 11000 && selected.count(symbol) == 1) {
      CHECK_THAT(manual.substr(left_out), says("`" + symbol + "`"));
    }
  }
}
