// What may happen while a stream is being captured, and updating the graph afterwards.
#include <atomic>
#include <chrono>
#include <cudaload/sim.hpp>
#include <functional>
#include <future>
#include <thread>

#include "support.hpp"

using namespace cudaload;

namespace {

constexpr std::size_t pooled_bytes = std::size_t{4} << 20U;

// Captures two fills with `meanwhile` between them, and checks that the graph does both.
template <typename Action>
void check_capture_holds(const StreamView& stream, Action meanwhile) {
  const DeviceBuffer<int> numbers(2);
  fill(numbers, 0);
  const Graph graph = Graph::capture(stream, [&] {
    fill(numbers.first(1), 1, stream);
    meanwhile();
    fill(numbers.subspan(1), 2, stream);
  });
  graph.instantiate().launch(stream);
  ContextView::current().synchronize();
  CHECK(test::download(numbers) == std::vector{1, 2});
}

Error capture_nothing(const StreamView& stream) {
  return test::error_if_any([&] { static_cast<void>(Graph::capture(stream, [] {})); });
}

// Begins and ends captures until another thread is done.
int count_spoiled_captures(const StreamView& stream, const std::atomic<bool>& done) {
  int spoiled = 0;
  do {
    if (capture_nothing(stream)) ++spoiled;
  } while (!done);
  return spoiled;
}

// One call of each kind that uses the legacy stream.
struct LegacyWork {
  DeviceBuffer<int> number{1};
  PinnedBuffer<int> host{1};
  Module code = Module::load(test::kernels_ptx);
  Kernel bump = code.kernel("bump");
  Event event;
  MemoryPool pool{Device::at(0)};
  StreamView legacy;
  std::vector<std::function<void()>> calls = {
      [this] { write_value(number, 1); },
      [this] { fill(number, 2); },
      [this] { fill(number, 3, legacy); },
      [this] { copy(host, number, StreamView(CU_STREAM_LEGACY)); },
      [this] {
        bump.launch({1, 1}, 1U);
      },
      [this] { event.record(); },
      [this] { legacy.wait(event); },
      [this] { legacy.launch_host_function([] {}); },
      [this] { static_cast<void>(legacy.query()); },
      [this] { static_cast<void>(pool.allocate<int>(1)); },
      [this] { legacy.synchronize(); },
      [] { ContextView::current().synchronize(); }};

  LegacyWork() = default;
  LegacyWork(const LegacyWork&) = delete;
  LegacyWork& operator=(const LegacyWork&) = delete;
};

// Queues a pause, and gives what becomes 1 after it.
std::shared_ptr<std::atomic<int>> queue_slow_work(const StreamView& stream) {
  auto done = std::make_shared<std::atomic<int>>(0);
  stream.launch_host_function([done] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    *done = 1;
  });
  return done;
}

}  // namespace

SHARED_CASE("A pooled buffer that ends during a capture is freed after it") {
  const MemoryPool pool(Device::current());
  const Stream blocking;
  const Stream independent(CU_STREAM_NON_BLOCKING);
  const Stream other;
  for (CUstream captured : {blocking.get(), independent.get(), CU_STREAM_PER_THREAD}) {
    for (CUstream source : {captured, CUstream{}, other.get()}) {
      for (const int how : {0, 1, 2}) {
        CAPTURE(captured, source, how);
        auto buffer = pool.allocate<char>(pooled_bytes, source);
        CHECK(pool.used_bytes() == pooled_bytes);
        check_capture_holds(captured, [&] {
          if (how == 0) buffer = {};
          if (how == 1) std::thread([&] { buffer = {}; }).join();
          if (how == 2) buffer.free_on(captured);
        });
        CHECK(pool.used_bytes() == 0);
      }
    }
  }
}

SHARED_CASE("A pooled buffer that ends during a raw capture is freed by the next wait") {
  const MemoryPool pool(Device::current());
  const Stream stream;
  auto buffer = pool.allocate<char>(pooled_bytes, stream);
  CUDALOAD_CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  buffer = {};
  CUgraph graph = nullptr;
  CUDALOAD_CHECK(cuStreamEndCapture(stream, &graph));
  stream.synchronize();
  CHECK(pool.used_bytes() == 0);
  cuGraphDestroy(graph);
}

SIMULATOR_CASE("A postponed pooled buffer does not need a stream that the program has destroyed") {
  const MemoryPool pool(Device::current());
  for (const bool owned_at_first : {false, true}) {
    Stream owner;
    CUstream raw = owned_at_first ? owner.get() : owner.release().get();
    auto buffer = pool.allocate<char>(pooled_bytes, raw);
    const auto done = queue_slow_work(raw);
    sim::fail("cuStreamIsCapturing", CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    buffer = {};
    if (owned_at_first) {
      // Releasing catches up, and the capture is to last until after that.
      sim::fail("cuStreamIsCapturing", CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
      CHECK(owner.release().get() == raw);
    }
    CUDALOAD_CHECK(cuStreamDestroy(raw));
    pool.trim();
    CHECK(*done == 1);
    CHECK(pool.used_bytes() == 0);
  }
}

SHARED_CASE("A raw stream's pooled buffer is freed after its work, and spoils no capture") {
  const MemoryPool pool(Device::current());
  for (const unsigned flags : {CU_STREAM_DEFAULT, CU_STREAM_NON_BLOCKING}) {
    for (const bool during : {true, false}) {
      CAPTURE(flags, during);
      CUstream raw = Stream(flags).release();
      auto buffer = pool.allocate<char>(pooled_bytes, raw);
      const auto done = queue_slow_work(raw);
      CUDALOAD_CHECK(cuStreamBeginCapture(raw, CU_STREAM_CAPTURE_MODE_GLOBAL));
      buffer = {};
      if (during) CHECK(Event().close());
      CUgraph graph = nullptr;
      CHECK(cuStreamEndCapture(raw, &graph) == CUDA_SUCCESS);
      cuGraphDestroy(graph);
      CUDALOAD_CHECK(cuStreamDestroy(raw));
      CHECK(Event().close());
      CHECK(*done == 1);
      CHECK(pool.used_bytes() == 0);
    }
  }
}

SHARED_CASE("A capture is refused if a pooled buffer of its own outlasts it") {
  const MemoryPool pool(Device::current());
  const Stream stream;
  PooledBuffer<int> outlasting;
  CHECK_SAYS("still alive",
             Graph::capture(stream, [&] { outlasting = pool.allocate<int>(1, stream); }));
  CHECK(outlasting.close());
  CHECK(Graph::capture(stream, [&] {
          CHECK(pool.allocate<int>(1, stream).release());
        }).node_count() == 1);
}

SHARED_CASE("A pooled buffer that outlasts a raw capture is freed after a replay on any stream") {
  const MemoryPool pool(Device::current());
  const Stream captured(CU_STREAM_NON_BLOCKING);
  const Stream other(CU_STREAM_NON_BLOCKING);
  CUDALOAD_CHECK(cuStreamBeginCapture(captured, CU_STREAM_CAPTURE_MODE_GLOBAL));
  auto buffer = pool.allocate<int>(1, captured);
  CUgraph graph = nullptr;
  CUDALOAD_CHECK(cuStreamEndCapture(captured, &graph));
  const GraphExec step = Graph::adopt(graph).instantiate();
  step.launch(other);
  const auto done = queue_slow_work(other);
  const CUdeviceptr address = buffer.get();
  CHECK(buffer.close());
  CHECK(*done == 1);
  // The driver refuses this while the last replay's memory is allocated.
  CHECK(step.launch(other));
  CUDALOAD_CHECK(cuMemFreeAsync(address, other));
  other.synchronize();
}

SHARED_CASE("A graph allocates and frees the pooled buffers of its capture") {
  const MemoryPool pool(Device::current());
  const Stream own;
  const DeviceBuffer<int> result(1);
  for (CUstream stream : {own.get(), CU_STREAM_PER_THREAD}) {
    fill(result, 0);
    const Graph graph = Graph::capture(stream, [&] {
      const auto scratch = pool.allocate<int>(1, stream);
      fill(scratch, 7, stream);
      copy(result, scratch, stream);
    });
    CHECK(graph.node_count() == 4);
    const GraphExec step = graph.instantiate();
    step.launch(stream);
    step.launch(stream);
    CHECK(read_value(result) == 7);

    // Nothing was ever allocated for these, so nothing is reported.
    PooledBuffer<int> outlasting;
    CHECK_FALSE(Graph::capture(stream, [&] {
      outlasting = pool.allocate<int>(1, stream);
      return false;
    }));
  }
}

SHARED_CASE("Pooled buffers end on another thread while captures begin and end") {
  const MemoryPool pool(Device::current());
  const Stream stream;
  std::vector<PooledBuffer<char>> buffers(2000);
  for (auto& buffer : buffers) buffer = pool.allocate<char>(256);
  std::atomic<bool> done{false};
  std::thread ending([&] {
    buffers.clear();
    done = true;
  });
  const int spoiled = count_spoiled_captures(stream, done);
  ending.join();
  ContextView::current().synchronize();
  CHECK(spoiled == 0);
  CHECK(pool.used_bytes() == 0);
}

SHARED_CASE(
    "Another thread's blocking copy works during a capture, or names it and leaves it whole") {
  const DeviceBuffer<int> number(1);
  const ContextView context = ContextView::current();
  for (const unsigned flags : {CU_STREAM_DEFAULT, CU_STREAM_NON_BLOCKING}) {
    const Stream stream(flags);
    std::array<Error, 2> errors;
    check_capture_holds(stream, [&] {
      std::thread([&] {
        const CurrentContext scope(context);
        errors = {test::error_if_any([&] { fill(number, 4); }),
                  test::error_if_any([&] { write_value(number, 5); })};
      }).join();
    });
    for (const Error& error : errors) {
      if (flags == CU_STREAM_DEFAULT) CHECK_THAT(error.what(), test::says("is being captured"));
      CHECK(static_cast<bool>(error) == (flags == CU_STREAM_DEFAULT));
    }
  }
  CHECK(read_value(number) == 5);
}

SIMULATOR_CASE("During a capture that it waits for, no work reaches the legacy stream") {
  const LegacyWork work;
  const Stream other;
  for (std::size_t kind = 0; kind < work.calls.size(); ++kind) {
    CAPTURE(kind);
    sim::fail("cuStreamIsCapturing", CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    fill(work.number, 0, other);
    CHECK(test::error_if_any(work.calls[kind]).code() == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    CHECK(read_value(work.number) == 0);
  }
}

SHARED_CASE("Work on the legacy stream races with captures, and each works or names the capture") {
  const LegacyWork work;
  const ContextView context = ContextView::current();
  const Stream stream;
  std::atomic<bool> done{false};
  std::size_t worked = 0;
  std::string other_error;
  std::thread working([&] {
    const CurrentContext scope(context);
    for (std::size_t i = 0; i < 20000; ++i) {
      const Error error = test::error_if_any(work.calls[i % work.calls.size()]);
      if (!error) ++worked;
      if (error && error.code() != CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) other_error = error.what();
    }
    done = true;
  });
  const int spoiled = count_spoiled_captures(stream, done);
  working.join();
  CHECK(spoiled == 0);
  CHECK(worked > 0);
  CAPTURE(other_error);
  CHECK(other_error.empty());
}

SIMULATOR_CASE("A capture waits for a blocking call, but not for one that waits for it") {
  const ContextView context = ContextView::current();
  const Stream stream;
  const detail::CaptureDelay under_way(CU_STREAM_LEGACY);
  auto capture = std::async(std::launch::async, [&] {
    const CurrentContext scope(context);
    return capture_nothing(stream);
  });
  CHECK(capture.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout);
  CHECK(capture.wait_for(std::chrono::minutes(1)) == std::future_status::ready);
}

SIMULATOR_CASE("A capture that waits holds up no other call for long, and ignores other contexts") {
  const ContextView context = ContextView::current();
  const Stream stream;
  const auto capture_in = [](const ContextView& where, const StreamView& on) {
    return std::async(std::launch::async, [where, on] {
      const CurrentContext scope(where);
      capture_nothing(on);
    });
  };
  const detail::CaptureDelay under_way(CU_STREAM_LEGACY);
  const auto waiting = capture_in(context, stream);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  // This one nests, and the next is another thread's.
  CHECK(StreamView().query());
  std::thread([&] {
    const CurrentContext scope(context);
    StreamView().synchronize();
  }).join();
  {
    const CurrentContext other(Device::at(1));
    const Stream other_stream;
    capture_in(other.context(), other_stream).wait();
  }
  CHECK(waiting.wait_for(std::chrono::seconds(0)) == std::future_status::timeout);
}

SHARED_CASE("Beside a non-blocking stream, the capture's mode decides which threads may block") {
  const ContextView context = ContextView::current();
  const Stream stream(CU_STREAM_NON_BLOCKING);
  const Stager stager(4);
  const std::vector<int> host(pooled_bytes, 1);
  const DeviceBuffer<int> device(host.size());
  const auto check = [&](CUstreamCaptureMode mode, bool same_thread, bool allowed) {
    for (const int call : {0, 1, 2}) {
      Error error;
      const auto block = [&] {
        const CurrentContext scope(context);
        error = test::error_if_any([&] {
          if (call == 0) fill(device, 1);
          if (call == 1) copy(device, host);
          if (call == 2) copy(device, host, stager);
        });
      };
      const auto work = [&] { same_thread ? block() : std::thread(block).join(); };
      const Error spoiled =
          test::error_if_any([&] { static_cast<void>(Graph::capture(stream, work, mode)); });
      CAPTURE(mode, same_thread, call);
      CHECK(error.code() == (allowed ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED));
      CHECK(spoiled.code() == (allowed ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED));
    }
  };
  for (const bool same_thread : {true, false}) {
    check(CU_STREAM_CAPTURE_MODE_GLOBAL, same_thread, false);
    check(CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, same_thread, !same_thread);
    check(CU_STREAM_CAPTURE_MODE_RELAXED, same_thread, true);
  }
  test::forget_findings();
}

SHARED_CASE(
    "If a capture begins just after a blocking copy's check, both errors name the capture") {
  const ContextView context = ContextView::current();
  const DeviceBuffer<int> number(1);
  const Stream stream;
  Error error;
  const auto rest_of_copy = [&] {
    const CurrentContext scope(context);
    const int value = 1;
    error = test::error_if_any([&] {
      detail::copy_bytes<false>(number.view(), HostSpan<const int>(&value, 1), sizeof value, {},
                                Caller::here());
    });
  };
  CHECK_SAYS("what a capture does not allow",
             Graph::capture(stream, [&] { std::thread(rest_of_copy).join(); }));
  CHECK_THAT(error.what(), test::says("is being captured"));
  test::forget_findings();
}

SHARED_CASE("An instantiated graph takes new arguments, and refuses another shape") {
  const Module code = Module::load(test::kernels_ptx);
  const auto bump = code.kernel<void(unsigned)>("bump");
  const Stream stream;
  const auto bumps = [&](int times, unsigned by) {
    return Graph::capture(stream, [&] {
      for (int i = 0; i < times; ++i) bump.launch({1, 1, 0, stream}, by);
    });
  };
  const GraphExec step = bumps(2, 1).instantiate();
  step.update(bumps(2, 100));
  CHECK_SAYS("number or order", step.update(bumps(3, 1)));
  step.launch(stream);
  CHECK(read_value(code.global<unsigned>("counter")) == 205);
}
