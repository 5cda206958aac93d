// Mistakes in the order of work, which only the simulator is given.
#include <bitset>
#include <catch2/generators/catch_generators.hpp>
#include <functional>
#include <random>

#include "sim/support.hpp"

using namespace test;
using sim::Kind;

namespace {

/// Two streams that do not wait for each other, and a kernel that runs from its PTX.
struct Two {
  CUcontext context = (sim::start(), enter());
  CUstream first = new_stream();
  CUstream second = new_stream();
  CUfunction function = kernel("scale");
  CUdeviceptr data = filled(64, 1);

  ~Two() { CHECK_THAT(sim::take_findings(), IsEmpty()); }
};

unsigned* pinned(std::size_t count) {
  auto* numbers = static_cast<unsigned*>(get(cuMemAllocHost, count * 4));
  std::fill_n(numbers, count, 0);
  return numbers;
}

}  // namespace

TEST_CASE_METHOD(Two, "Work in two streams on the same bytes is a race, with both named") {
  OK(cuMemsetD32Async(data + 8, 0, 2, first));
  OK(scale(function, data, 2, second));
  CHECK_THAT(sim::take_findings(), IsEmpty());
  OK(scale(function, data, 3, second));
  const sim::Findings findings = sim::take_findings();
  expect_finding(Kind::stream_race, "cuLaunchKernel", "kernel \"scale\" in stream", findings);
  expect_finding(Kind::stream_race, "cuLaunchKernel", "offset 8 of the 256 bytes", findings);
  expect_finding(Kind::stream_race, "cuLaunchKernel", "which cuMemsetD32Async in stream", findings);
}

TEST_CASE_METHOD(Two, "Columns that interleave do not race, and nor do two readers") {
  OK(cuMemsetD2D8Async(data, 16, 1, 7, 16, first));
  OK(cuMemsetD2D8Async(data + 7, 16, 2, 9, 16, second));
  OK(cuCtxSynchronize());
  OK(cuMemcpyDtoDAsync(allocate(256), data, 256, first));
  OK(cuMemcpyDtoDAsync(allocate(256), data, 256, second));
}

TEST_CASE_METHOD(Two, "Kernels race unless both only read, or both are atomic") {
  struct Use {
    std::string code;
    bool reads_plainly, writes_plainly, writes_atomically;
  };
  const std::vector<Use> uses{
      {"ld.u32 %r, [%a];", true, false, false},
      {"st.u32 [%a], 1;", false, true, false},
      {"ld.volatile.u32 %r, [%a];", false, false, false},
      {"red.add.u32 [%a], 1;", false, false, true},
      {"ld.u32 %r, [%a]; red.add.u32 [%a], %r;", true, false, true},
      {"ld.u32 %r, [%a]; atom.cas.b32 %r, [%a], %r, 2;", false, false, true}};
  const auto upsets = [](const Use& a, const Use& b) {
    return a.writes_plainly || (a.reads_plainly && b.writes_atomically);
  };
  const auto run_in = [&](CUstream stream, const Use& use) {
    const std::string code =
        ".version 7.0\n.target sm_70\n.address_size 64\n.entry use(.param .u64 data) {"
        ".reg .b32 %r; .reg .b64 %a; ld.param.u64 %a, [data];" +
        use.code + "ret; }";
    CUfunction own = get(cuModuleGetFunction, get(cuModuleLoadData, code.c_str()), "use");
    void* argument = &data;
    OK(cuLaunchKernel(own, 1, 1, 1, 1, 1, 1, 0, stream, &argument, nullptr));
  };
  for (const Use& a : uses) {
    for (const Use& b : uses) {
      CAPTURE(a.code, b.code);
      run_in(first, a);
      run_in(second, b);
      OK(cuCtxSynchronize());
      CHECK(sim::take_findings().empty() == (!upsets(a, b) && !upsets(b, a)));
    }
  }
}

TEST_CASE_METHOD(Two, "A blocking copy from pageable memory does not order another stream") {
  const Numbers numbers(64, 2);
  OK(cuMemcpyHtoD(data, numbers.data(), 256));
  OK(scale(function, data, 1, new_stream(CU_STREAM_DEFAULT)));
  OK(cuMemcpyHtoD(data, pinned(64), 256));
  OK(scale(function, data, 1, first));
  OK(cuStreamSynchronize(first));
  CHECK_THAT(sim::take_findings(), IsEmpty());
  OK(cuMemcpyHtoD(data, numbers.data(), 256));
  OK(scale(function, data, 1, first));
  expect_finding(Kind::stream_race, "cuLaunchKernel", "returns before its data has arrived");
}

TEST_CASE_METHOD(Two, "A pooled buffer is used after its allocation, and freed after its uses") {
  const bool has_host_function = GENERATE(false, true);
  if (has_host_function) define_kernels();
  CUdeviceptr buffer = get(cuMemAllocAsync, 64, first);
  OK(cuMemsetD32Async(buffer, 0, 16, second));
  expect_finding(Kind::stream_race, "cuMemsetD32Async", "which cuMemAllocAsync in stream");
  OK(cuCtxSynchronize());
  OK(scale(function, buffer, 16, second));
  OK(cuMemFreeAsync(buffer, first));
  expect_finding(Kind::stream_race, "cuMemFreeAsync", "which kernel \"scale\" in stream");

  buffer = get(cuMemAllocAsync, 64, first);
  OK(cuMemsetD32Async(buffer, 0, 16, first));
  chain(first, second);
  OK(scale(function, buffer, 16, second));
  chain(second, first);
  OK(cuMemFreeAsync(buffer, first));
  CHECK_THAT(sim::take_findings(), IsEmpty());

  buffer = get(cuMemAllocAsync, 64, first);
  OK(cuMemsetD32Async(buffer, 0, 16, first));
  OK(cuMemFree(buffer));
  expect_finding(Kind::stream_race, "cuMemFree", "does not wait for memory of a pool");
}

TEST_CASE_METHOD(Two, "A free is found under a kernel that has not started yet") {
  const CUdeviceptr buffer = get(cuMemAllocAsync, 4, first);
  OK(cuMemsetD32Async(buffer, 0, 1, first));
  OK(cuStreamSynchronize(first));
  Gate gate(second);
  OK(scale(function, buffer, 1, second));
  OK(cuMemFreeAsync(buffer, first));
  gate.open();
  OK(cuStreamSynchronize(second));
  expect_finding(Kind::stream_race, "cuLaunchKernel", "frees. Nothing orders the two");
}

TEST_CASE_METHOD(Two, "Branches of a graph race, but not its launches") {
  CUgraphExec ordered = instantiate(capture(first, [&] { OK(scale(function, data, 4, first)); }));
  OK(cuGraphLaunch(ordered, first));
  replay(ordered, second);
  CHECK_THAT(sim::take_findings(), IsEmpty());
  CUgraph forked = capture(first, [&] {
    chain(first, second);
    OK(cuMemsetD32Async(data, 0, 1, first));
    OK(scale(function, data, 1, second));
    chain(second, first);
  });
  replay(instantiate(forked), first);
  expect_finding(Kind::stream_race, "cuGraphLaunch", "Make one of the nodes depend on the other");
}

TEST_CASE_METHOD(Two, "A graph that has outlived its memory fails on the device") {
  CUgraphExec graph = instantiate(capture(first, [&] { OK(cuMemsetD8Async(data, 0, 4, first)); }));
  OK(cuMemFree(data));
  OK(cuGraphLaunch(graph, first));
  GIVES(ILLEGAL_ADDRESS, cuStreamSynchronize(first));
  expect_finding(Kind::use_after_free, "cuGraphLaunch", "an earlier cuMemFree released");
}

TEST_CASE_METHOD(Two, "A graph's memory cannot be used before its launch") {
  CUdeviceptr buffer = 0;
  capture(first, [&] { buffer = get(cuMemAllocAsync, 4, first); });
  GIVES(INVALID_VALUE, cuMemsetD8(buffer, 0, 4));
  expect_finding(Kind::use_after_free, "cuMemsetD8", "until a launch of their graph");
}

TEST_CASE_METHOD(Two, "The call that spoils a capture is the finding") {
  OK(cuStreamBeginCapture(first, CU_STREAM_CAPTURE_MODE_GLOBAL));
  GIVES(STREAM_CAPTURE_UNSUPPORTED, cuMemAlloc(&data, 4));
  CUgraph graph = nullptr;
  GIVES(STREAM_CAPTURE_INVALIDATED, cuStreamEndCapture(first, &graph));
  expect_finding(Kind::bad_capture, "cuMemAlloc", "That spoils the capture of stream");
}

TEST_CASE_METHOD(Two,
                 "An asynchronous copy reaches the host with each kind of wait, and no sooner") {
  CUevent event = new_event();
  const std::vector<std::function<CUresult()>> waits{
      [&] { return cuStreamSynchronize(first); },
      [&] { return cuStreamQuery(first); },
      [&] { return cuEventRecord(event, first), cuEventQuery(event); },
      [&] { return cuEventRecord(event, first), cuEventSynchronize(event); },
      [&] { return chain(first, second), cuStreamSynchronize(second); },
      [&] { return cuMemFree(allocate(4)); },
      [] { return cuCtxSynchronize(); }};
  for (const auto& wait : waits) {
    unsigned* result = pinned(2);
    OK(cuEventRecord(event, first));
    OK(cuMemcpyDtoHAsync(result, data, 8, first));
    OK(cuEventSynchronize(event));
    OK(cuStreamSynchronize(second));
    OK(cuStreamSynchronize(nullptr));
    CHECK(result[1] == 0);
    OK(wait());
    CHECK(result[1] == 1);
  }
}

TEST_CASE_METHOD(Two, "Later work in the stream sees a copy that the host does not see yet") {
  unsigned* numbers = pinned(4);
  for (std::size_t i = 0; i < 4; ++i) OK(cuMemcpyDtoHAsync(numbers + i, data, 4, first));
  OK(cuMemsetD32Async(data, 5, 64, first));
  OK(cuMemcpyHtoDAsync(data + 4, numbers, 4, first));
  OK(cuMemcpyDtoHAsync(numbers + 1, data, 4, first));
  CHECK(numbers[3] == 0);
  OK(scale(function, address_of(numbers + 2), 1, first));
  OK(cuMemcpyDtoHAsync(numbers, data + 8, 4, first));
  OK(cuLaunchHostFunc(
      first, [](void* own) { ++*static_cast<unsigned*>(own); }, numbers));
  OK(cuStreamSynchronize(first));
  CHECK(Numbers(numbers, numbers + 4) == Numbers{6, 5, 8, 1});
  CHECK(download(data, 2) == Numbers{5, 1});
}

TEST_CASE_METHOD(Two,
                 "A callback that tells the program of its stream's progress orders later work") {
  std::promise<void> reached;
  OK(scale(function, data, 1, first));
  OK(cuLaunchHostFunc(
      first, [](void* own) { static_cast<std::promise<void>*>(own)->set_value(); }, &reached));
  reached.get_future().wait();
  OK(scale(function, data, 1, second));
  OK(cuCtxSynchronize());
}

TEST_CASE_METHOD(Two, "Blocking calls on memory with SYNC_MEMOPS order every stream") {
  const unsigned on = 1;
  OK(cuPointerSetAttribute(&on, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, data));
  OK(cuMemcpyHtoD(data, &on, 4));
  OK(scale(function, data, 1, first));
  OK(cuMemsetD32(data + 4, 0, 1));
  OK(scale(function, data + 4, 1, first));
}

TEST_CASE_METHOD(Two, "No copy arrives after the program has been told of a sticky error") {
  Numbers own(4);
  OK(cuMemHostRegister(own.data(), 16, 0));
  OK(cuMemcpyDtoHAsync(own.data(), data, 16, first));
  sim::raise_sticky(CUDA_ERROR_LAUNCH_FAILED);
  GIVES(LAUNCH_FAILED, cuMemHostUnregister(own.data()));
  own[0] = 7;
  OK(cuDevicePrimaryCtxReset(0));
  CHECK(own[0] == 7);
}

TEST_CASE_METHOD(Two,
                 "A wait or the end of a capture that is made to fail causes no other finding") {
  const sim::Sweep sweep = sim::fail_each_call([&] {
    CUstream stream = nullptr;
    CUgraph graph = nullptr;
    if (cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING) != CUDA_SUCCESS) return;
    if (cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL) == CUDA_SUCCESS &&
        cuStreamEndCapture(stream, &graph) == CUDA_SUCCESS) {
      cuGraphDestroy(graph);
    }
    cuMemsetD32Async(data, 0, 1, stream);
    cuStreamSynchronize(stream);
    cuStreamDestroy(stream);
  });
  CHECK(sweep.failed_calls == 7);
  CHECK_THAT(sweep.findings, IsEmpty());
}

TEST_CASE_METHOD(Two, "Memory is not reused before its stream has come to the free") {
  constexpr std::size_t large = std::size_t{300} << 20U;
  Gate gate(first);
  const CUdeviceptr buffer = get(cuMemAllocAsync, large, first);
  OK(cuMemFreeAsync(buffer, first));
  const CUdeviceptr next = get(cuMemAllocAsync, large, first);
  CHECK((next >= buffer + large || buffer >= next + large));
  unsigned value = 0;
  GIVES(INVALID_VALUE, cuMemcpyAsync(address_of(&value), buffer, 4, second));
  expect_finding(Kind::use_after_free, "cuMemcpyAsync", "an earlier cuMemFreeAsync");
  gate.open();
}

TEST_CASE("Random programs race exactly where a search of their dependencies says so") {
  constexpr std::size_t steps = 90;
  using Set = std::bitset<steps>;
  struct Use {
    std::size_t step, begin, end;
    bool writes;
  };
  std::size_t races = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    std::mt19937 random(seed);
    sim::start();
    enter();
    const CUdeviceptr data = filled(100, 0);
    // The legacy stream, two blocking ones, and two that do not block.
    std::array streams{CU_STREAM_LEGACY, new_stream(0), new_stream(0), new_stream(), new_stream()};
    const std::array events{new_event(), new_event()};
    std::array<Set, 5> known{};
    std::array<Set, 2> recorded{};
    Set host;
    std::vector<Use> uses;
    for (std::size_t step = 0; step < steps; ++step) {
      CAPTURE(seed, step);
      const std::size_t own = random() % 5;
      const std::size_t event = random() % 2;
      const std::size_t action = random() % 16;
      if (action == 0) {
        OK(cuStreamSynchronize(streams[own]));
        host |= own == 0 ? known[0] | known[1] | known[2] : known[own];
        continue;
      }
      if (action == 1) {
        OK(cuEventQuery(events[event]));
        host |= recorded[event];
        continue;
      }
      if (action == 2 && own >= 3) {
        OK(cuStreamDestroy(std::exchange(streams[own], new_stream())));
        known[own] = {};
        continue;
      }
      if (own < 3) known[own] |= own == 0 ? known[1] | known[2] : known[0];
      known[own].set(step);
      if (action < 6) {
        OK(cuEventRecord(events[event], streams[own]));
        recorded[event] = known[own];
      } else if (action < 11) {
        OK(cuStreamWaitEvent(streams[own], events[event], 0));
        known[own] |= recorded[event];
      } else {
        const std::size_t begin = random() % 4 * 60;
        const Use use{step, begin, begin + 20 + random() % 3 * 40, random() % 2 == 0};
        const std::size_t size = use.end - begin;
        OK(use.writes ? cuMemsetD8Async(data + begin, 1, size, streams[own])
                      : cuMemcpyDtoDAsync(allocate(size), data + begin, size, streams[own]));
        const bool is_race = std::any_of(uses.begin(), uses.end(), [&](const Use& other) {
          return (use.writes || other.writes) && begin < other.end && other.begin < use.end &&
                 !(known[own] | host).test(other.step);
        });
        uses.push_back(use);
        races += is_race ? 1 : 0;
        REQUIRE(sim::take_findings().size() == (is_race ? 1 : 0));
      }
    }
  }
  CHECK(races > 300);
  CHECK(races < 3000);
}
