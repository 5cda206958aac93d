// The simulator's cost for each stream, thread, object or node stays the same with ten times as
// many.
#include <algorithm>
#include <cudaload/sim.hpp>
#include <future>
#include <thread>

#include "support.hpp"
#include "support/ratios.hpp"

namespace {

template <typename T, typename... Parameters, typename... Arguments>
T get(CUresult (*function)(T*, Parameters...), Arguments... arguments) {
  T value{};
  must(function(&value, static_cast<Parameters>(arguments)...));
  return value;
}

CUstream new_stream() { return get(cuStreamCreate, CU_STREAM_DEFAULT); }

void chain(CUstream earlier, CUstream later) {
  CUevent event = get(cuEventCreate, CU_EVENT_DEFAULT);
  must(cuEventRecord(event, earlier));
  must(cuStreamWaitEvent(later, event, 0));
}

// All of the body's work is submitted before any can run.
template <typename Body>
void behind_gate(Body body) {
  std::promise<void> opened;
  std::future<void> gate = opened.get_future();
  CUstream first = new_stream();
  const auto wait = [](void* own) { static_cast<std::future<void>*>(own)->wait(); };
  must(cuLaunchHostFunc(first, wait, &gate));
  body(first);
  opened.set_value();
  must(cuCtxSynchronize());
}

void chained_streams(std::size_t count) {
  const CUdeviceptr data = get(cuMemAlloc, 4);
  behind_gate([&](CUstream last) {
    for (std::size_t i = 0; i < count; ++i) {
      CUstream next = new_stream();
      chain(std::exchange(last, next), next);
      must(cuMemsetD32Async(data, 1, 1, next));
    }
  });
}

// Three rounds, in each of which every stream writes a number of its own.
void fork_and_join(CUstream first, std::size_t count, CUdeviceptr data) {
  std::vector<CUstream> streams(count);
  std::generate(streams.begin(), streams.end(), new_stream);
  for (unsigned round = 0; round < 3; ++round) {
    for (std::size_t i = 0; i < count; ++i) {
      chain(first, streams[i]);
      must(cuMemsetD32Async(data + 4 * i, round, 1, streams[i]));
    }
    for (CUstream stream : streams) chain(stream, first);
    must(cuMemsetD32Async(data, 0, 1, first));
  }
}

void forked_streams(std::size_t count) {
  const CUdeviceptr data = get(cuMemAlloc, 4 * count);
  behind_gate([&](CUstream first) { fork_and_join(first, count, data); });
}

void wide_graph(std::size_t count) {
  const CUdeviceptr data = get(cuMemAlloc, 4 * count);
  CUstream first = new_stream();
  must(cuStreamBeginCapture(first, CU_STREAM_CAPTURE_MODE_GLOBAL));
  fork_and_join(first, count, data);
  CUgraph graph = nullptr;
  must(cuStreamEndCapture(first, &graph));
  must(cuGraphLaunch(get(cuGraphInstantiateWithFlags, graph, 0), first));
  must(cuStreamSynchronize(first));
}

// Each has a stream of its own, and they all meet in the legacy stream.
void busy_threads(std::size_t count) {
  const auto work = [context = get(cuCtxGetCurrent)] {
    must(cuCtxSetCurrent(context));
    CUstream stream = new_stream();
    const CUdeviceptr data = get(cuMemAlloc, 4);
    for (unsigned round = 0; round < 20; ++round) {
      must(cuLaunchHostFunc(
          stream, [](void*) {}, nullptr));
      must(cuMemsetD32Async(data, 1, 1, stream));
      unsigned result = 0;
      must(cuMemcpyDtoH(&result, data, 4));
    }
  };
  std::vector<std::future<void>> threads(count);
  for (auto& thread : threads) thread = std::async(std::launch::async, work);
  for (auto& thread : threads) thread.get();
}

// There are as many contexts of one device as objects of another.
void contexts_beside_objects(std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) get(cuEventCreate, CU_EVENT_DEFAULT);
  for (std::size_t i = 0; i < count; ++i) {
    get(cuDevicePrimaryCtxRetain, 1);
    must(cuDevicePrimaryCtxRelease(1));
  }
}

std::string each_of(const std::string& what, std::size_t count, void (*body)(std::size_t)) {
  return bench::add_measured("each of " + std::to_string(count) + " " + what, 1, [=] {
    cudaload::sim::start(2);
    must(cuCtxSetCurrent(get(cuDevicePrimaryCtxRetain, 0)));
    const double seconds = seconds_of([&] { body(count); });
    if (!cudaload::sim::take_findings().empty()) throw std::runtime_error("A finding in " + what);
    return seconds / static_cast<double>(count);
  });
}

void stays_linear(const std::string& what, std::size_t count, void (*body)(std::size_t)) {
  bench::at_most(2, each_of(what, 10 * count, body), each_of(what, count, body));
}

}  // namespace

void bench::set_up() {
  stays_linear("chained streams", 500, chained_streams);
  stays_linear("forked streams", 500, forked_streams);
  stays_linear("branches of a graph", 500, wide_graph);
  stays_linear("threads", 64, busy_threads);
  stays_linear("contexts and objects", 2'000, contexts_beside_objects);
}
