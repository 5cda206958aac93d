// What the simulator's tests share.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_container_properties.hpp>
#include <chrono>
#include <cudaload/sim.hpp>
#include <future>
#include <vector>

#include "support/gpu.hpp"
#include "support/process.hpp"
#include "support/strings.hpp"

namespace sim = cudaload::sim;
using Catch::Matchers::IsEmpty;

#define OK(...) CHECK((__VA_ARGS__) == CUDA_SUCCESS)
#define GIVES(code, ...) CHECK((__VA_ARGS__) == CUDA_ERROR_##code)

/// Defines one test case for the simulator and one for a real GPU, with the same body.
#define CONFORMS(name) CONFORMS_AS(name, INTERNAL_CATCH_UNIQUE_NAME(conforms), "[gpu]", on_gpu)
/// The same, for a body that faults the GPU.
#define CONFORMS_IN_FAULT(name) \
  CONFORMS_AS(name, INTERNAL_CATCH_UNIQUE_NAME(conforms), GPU_FAULT_TAGS, fault_gpu)
#define CONFORMS_AS(name, body, tags, run)               \
  static void body();                                    \
  TEST_CASE(name) { test::on_simulator(body); }          \
  TEST_CASE(name " on a GPU", tags) { test::run(body); } \
  static void body()

namespace test {

using Numbers = std::vector<unsigned>;

constexpr const char* ptx = R"(
// .entry commented_out()
.version 7.0
.target sm_52
.address_size 64
.visible .global .align 4 .u32 step = 3;
.visible .global .align 4 .b8 table[8] = {1, 2, 0x10};
.visible .const .align 4 .f32 halves[2] = {0f3F000000, -1.5};
.visible .global .align 8 .u64 zeros[2][3];

// data[i] = (data[i] + step) * factor
.visible .entry scale(.param .u32 factor, .param .u64 data) {
  .reg .b32 %r<6>;
  .reg .b64 %address;
  mov.u32 %r1, %ctaid.x;
  mov.u32 %r2, %ntid.x;
  mov.u32 %r3, %tid.x;
  mad.lo.u32 %r1, %r1, %r2, %r3;
  ld.param.u64 %address, [data];
  mad.wide.u32 %address, %r1, 4, %address;
  ld.u32 %r2, [%address];
  ld.global.u32 %r3, [step];
  ld.param.u32 %r4, [factor];
  add.u32 %r2, %r2, %r3;
  mul.lo.u32 %r2, %r2, %r4;
  st.u32 [%address], %r2;
  ret;
}
.visible .entry small() .maxntid 64, 1, 1 { ret; }
.visible .entry crash() { trap; }
)";

inline void define_kernels() {
  sim::define_kernel("scale", [](const sim::Thread& thread, unsigned factor, unsigned* data) {
    data[thread.index()] = (data[thread.index()] + *thread.global<unsigned>("step")) * factor;
  });
  sim::define_kernel("small", [](const sim::Launch&) {});
  sim::define_kernel("crash", [](const sim::Launch&) { throw sim::Trap{}; });
}

/// Retains a device's primary context and makes it current.
inline CUcontext enter(CUdevice device = 0) {
  CUcontext context = nullptr;
  REQUIRE(cuDevicePrimaryCtxRetain(&context, device) == CUDA_SUCCESS);
  REQUIRE(cuCtxSetCurrent(context) == CUDA_SUCCESS);
  return context;
}

inline CUcontext start(std::size_t devices = 1) {
  sim::start(devices);
  define_kernels();
  return enter();
}

inline void on_simulator(void (*body)()) {
  sim::start();
  enter();
  body();
  // The bodies make wrong calls on purpose, but their work is in order, on data that is set.
  for (const sim::Finding& finding : sim::take_findings()) {
    CAPTURE(finding);
    CHECK(finding.kind != sim::Kind::stream_race);
    CHECK(finding.kind != sim::Kind::race);
    CHECK(finding.kind != sim::Kind::unset_value);
  }
}

inline void on_gpu(void (*body)()) {
  if (!isolated()) return;
  require_gpu();
  enter();
  body();
}

inline void fault_gpu(void (*body)()) {
  require_leave_to_fault();
  on_gpu(body);
}

inline CUresult create_context(CUcontext* context, unsigned flags = 0, CUdevice device = 0) {
#if CUDA_VERSION >= 13000
  return cuCtxCreate(context, nullptr, flags, device);
#else
  return cuCtxCreate(context, flags, device);
#endif
}

/// What a call writes through its first argument.
template <typename T, typename... Parameters, typename... Arguments>
T get(CUresult (*function)(T*, Parameters...), Arguments... arguments) {
  T value{};
  OK(function(&value, static_cast<Parameters>(arguments)...));
  return value;
}

inline CUdeviceptr allocate(std::size_t bytes) { return get(cuMemAlloc, bytes); }
inline CUdeviceptr address_of(const void* host) { return reinterpret_cast<CUdeviceptr>(host); }

template <typename T = void>
T* host_of(CUdeviceptr address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

template <typename T = unsigned>
std::vector<T> download(CUdeviceptr from, std::size_t count) {
  std::vector<T> values(count);
  OK(cuMemcpyDtoH(values.data(), from, count * sizeof(T)));
  return values;
}

inline CUfunction kernel(const char* name) {
  return get(cuModuleGetFunction, get(cuModuleLoadData, ptx), name);
}

inline CUstream new_stream(unsigned flags = CU_STREAM_NON_BLOCKING) {
  return get(cuStreamCreate, flags);
}
inline CUevent new_event() { return get(cuEventCreate, CU_EVENT_DEFAULT); }

/// Makes `later` wait for the work that `earlier` has now.
inline void chain(CUstream earlier, CUstream later) {
  CUevent event = new_event();
  OK(cuEventRecord(event, earlier));
  OK(cuStreamWaitEvent(later, event, 0));
  OK(cuEventDestroy(event));
}

/// Numbers that are all `value`, and that every stream may use at once.
inline CUdeviceptr filled(std::size_t count, unsigned value) {
  const CUdeviceptr data = allocate(count * sizeof value);
  OK(cuMemsetD32(data, value, count));
  OK(cuCtxSynchronize());
  return data;
}

/// The graph of what `body` puts in the stream.
template <typename Body>
CUgraph capture(CUstream stream, Body body) {
  OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  body();
  CUgraph graph = nullptr;
  OK(cuStreamEndCapture(stream, &graph));
  return graph;
}

inline CUgraphExec instantiate(CUgraph graph, unsigned flags = 0) {
  return get(cuGraphInstantiateWithFlags, graph, flags);
}

inline void replay(CUgraphExec graph, CUstream stream) {
  OK(cuGraphLaunch(graph, stream));
  OK(cuStreamSynchronize(stream));
}

inline std::vector<CUgraphNode> nodes_of(CUgraph graph) {
  std::size_t count = 0;
  OK(cuGraphGetNodes(graph, nullptr, &count));
  std::vector<CUgraphNode> nodes(count);
  if (count != 0) OK(cuGraphGetNodes(graph, nodes.data(), &count));
  return nodes;
}

inline CUresult launch(CUfunction function, unsigned threads = 1, CUstream stream = nullptr) {
  return cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, stream, nullptr, nullptr);
}

inline CUresult scale(CUfunction function, CUdeviceptr data, unsigned count,
                      CUstream stream = nullptr) {
  unsigned factor = 2;
  std::vector<void*> arguments{&factor, &data};
  return cuLaunchKernel(function, 1, 1, 1, count, 1, 1, 0, stream, arguments.data(), nullptr);
}

/// Checks that there is just one finding, and that it has that kind, that call and those words.
inline void expect_finding(sim::Kind kind, const std::string& call, const std::string& words,
                           const sim::Findings& findings = sim::take_findings()) {
  CAPTURE(findings, words);
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].kind == kind);
  CHECK(findings[0].call == call);
  CHECK(cudaload::support::starts_with(findings[0].message, call + ": "));
  CHECK(findings[0].message.find(words) != std::string::npos);
}

/// Keeps a stream busy until it is opened.
class Gate {
 public:
  explicit Gate(CUstream stream) {
    const auto wait = [](void* own) {
      const std::unique_ptr<std::future<void>> opened(static_cast<std::future<void>*>(own));
      opened->wait_for(std::chrono::seconds(10));
    };
    OK(cuLaunchHostFunc(stream, wait, new std::future<void>(opened_.get_future())));
  }
  void open() { opened_.set_value(); }

 private:
  std::promise<void> opened_;
};

}  // namespace test
