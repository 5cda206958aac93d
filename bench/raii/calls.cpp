// The RAII layer's hot calls against the driver's own and cudart's, on a GPU.
#include <chrono>
#include <cudaload/raii.hpp>

#include "support/pairs.hpp"

#ifdef HAS_CUDART
#include <cuda_runtime_api.h>
#endif

namespace {

using namespace cudaload;

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

constexpr const char* idle_ptx = R"(
.version 7.0
.target sm_52
.address_size 64
.visible .entry idle(.param .u64 data, .param .u32 count) { ret; }
)";

struct Gpu {
  CurrentContext context{Device::at(0)};
  Module code = Module::load(idle_ptx);
  Kernel kernel = code.kernel("idle");
  TypedKernel<void(char*, unsigned)> typed{kernel};
  Stream stream{CU_STREAM_NON_BLOCKING};
  Event event{CU_EVENT_DISABLE_TIMING};
  // What a query costs depends on the earlier work, so no other benchmark touches these.
  Stream idle_stream{CU_STREAM_NON_BLOCKING};
  Event idle_event{CU_EVENT_DISABLE_TIMING};
  DeviceBuffer<char> device{64 * mebibyte};
  PinnedBuffer<char> host{64 * mebibyte};
  MemoryPool pool{Device::at(0)};
  GraphExec graph;
};

// A call that fails is fast, so the raw calls are checked too.
template <typename Code>
void must(Code result) {
  if (result != Code{}) CUDALOAD_CHECK(result);
}

// Times a batch of calls. A batch fits the stream's queue, which is emptied off the clock.
template <typename Call>
bench::Side timed(const Gpu& gpu, const char* name, int batch, Call call) {
  return {name, [&gpu, batch, call] {
            const auto start = std::chrono::steady_clock::now();
            for (int i = 0; i < batch; ++i) call();
            const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
            gpu.stream.synchronize();
            StreamView().synchronize();
            return taken.count() / batch;
          }};
}

void add_launches(Gpu& gpu) {
  const auto launch = [&gpu] { gpu.kernel.launch({1, 32, 0, gpu.stream}, gpu.device, 7U); };
  const auto raw_launch_on = [&gpu](CUstream stream) {
    CUdeviceptr data = gpu.device.get();
    unsigned count = 7;
    std::array<void*, 2> arguments{&data, &count};
    must(cuLaunchKernel(gpu.kernel, 1, 1, 1, 32, 1, 1, 0, stream, arguments.data(), nullptr));
  };
  const auto raw_launch = [&gpu, raw_launch_on] { raw_launch_on(gpu.stream); };
  bench::at_most(1.03, timed(gpu, "Kernel::launch", 100, launch),
                 timed(gpu, "cuLaunchKernel", 100, raw_launch));
  const auto typed = [&gpu] { gpu.typed.launch({1, 32, 0, gpu.stream}, gpu.device, 7); };
  bench::at_most(1.03, timed(gpu, "TypedKernel::launch", 100, typed),
                 timed(gpu, "cuLaunchKernel", 100, raw_launch));
  const auto by_default = [&gpu] { gpu.typed.launch({1, 32}, gpu.device, 7); };
  bench::at_most(1.03, timed(gpu, "a launch on the legacy stream", 100, by_default),
                 timed(gpu, "cuLaunchKernel", 100, [raw_launch_on] { raw_launch_on(nullptr); }));

  const auto hundred = [launch] {
    for (int i = 0; i < 100; ++i) launch();
  };
  gpu.graph = Graph::capture(gpu.stream, hundred).instantiate();
  const auto replay = [&gpu] {
    gpu.graph.launch(gpu.stream);
    gpu.stream.synchronize();
  };
  const auto one_by_one = [&gpu, hundred] {
    hundred();
    gpu.stream.synchronize();
  };
  bench::at_least_faster(5, timed(gpu, "a graph of 100 launches", 4, replay),
                         timed(gpu, "100 launches", 2, one_by_one));
}

void add_copies(const Gpu& gpu) {
  const auto device = gpu.device.first(64);
  const auto host = gpu.host.first(64);
  const auto queue_raw = [=, &gpu] {
    must(cuMemcpyHtoDAsync(device.get(), host.data(), 64, gpu.stream));
  };
  bench::at_most(
      1.03, timed(gpu, "copy 64 B on a stream", 100, [=, &gpu] { copy(device, host, gpu.stream); }),
      timed(gpu, "cuMemcpyHtoDAsync", 100, queue_raw));
  const auto fetch_raw = [=] { must(cuMemcpyDtoH(host.data(), device.get(), 64)); };
  bench::at_most(1.03, timed(gpu, "copy 64 B back", 20, [=] { copy(host, device); }),
                 timed(gpu, "cuMemcpyDtoH", 20, fetch_raw));
  const auto send_raw = [&gpu] {
    must(cuMemcpyHtoD(gpu.device.get(), gpu.host.data(), gpu.host.size()));
    must(cuStreamSynchronize(nullptr));
  };
  bench::at_most(1.03, timed(gpu, "copy 64 MiB", 1, [&gpu] { copy(gpu.device, gpu.host); }),
                 timed(gpu, "cuMemcpyHtoD and its wait", 1, send_raw));
  const auto send_small_raw = [=] {
    must(cuMemcpyHtoD(device.get(), host.data(), 64));
    must(cuStreamSynchronize(nullptr));
  };
  bench::at_most(1.03, timed(gpu, "copy 64 B", 20, [=] { copy(device, host); }),
                 timed(gpu, "cuMemcpyHtoD and its wait", 20, send_small_raw));
}

void add_events_and_queries(const Gpu& gpu) {
  bench::at_most(
      1.03, timed(gpu, "Event::record", 100, [&gpu] { gpu.event.record(gpu.stream); }),
      timed(gpu, "cuEventRecord", 100, [&gpu] { must(cuEventRecord(gpu.event, gpu.stream)); }));
  const EventView event = gpu.idle_event;
  const StreamView stream = gpu.idle_stream;
  event.record(stream);
  stream.synchronize();
  bench::at_most(
      1.03, timed(gpu, "Event::query", 500, [event] { benchmark::DoNotOptimize(event.query()); }),
      timed(gpu, "cuEventQuery", 500, [event] { must(cuEventQuery(event)); }));
  bench::at_most(
      1.03, timed(gpu, "a record on the legacy stream", 100, [&gpu] { gpu.event.record(); }),
      timed(gpu, "cuEventRecord", 100, [&gpu] { must(cuEventRecord(gpu.event, nullptr)); }));
  const auto query = [stream] { benchmark::DoNotOptimize(stream.query()); };
  bench::at_most(1.03, timed(gpu, "Stream::query", 500, query),
                 timed(gpu, "cuStreamQuery", 500, [stream] { must(cuStreamQuery(stream)); }));
}

void add_pools(const Gpu& gpu) {
  const auto pooled = [&gpu] {
    gpu.pool.allocate<char>(mebibyte, gpu.stream).close();
    gpu.stream.synchronize();
  };
  const bench::Side owned = timed(gpu, "MemoryPool::allocate", 50, pooled);
  const bench::Side raw = timed(gpu, "cuMemAllocFromPoolAsync", 50, [&gpu] {
    CUdeviceptr address = 0;
    must(cuMemAllocFromPoolAsync(&address, mebibyte, gpu.pool, gpu.stream));
    must(cuMemFreeAsync(address, gpu.stream));
    must(cuStreamSynchronize(gpu.stream));
  });
  bench::compare(owned, raw);
#ifdef HAS_CUDART
  const auto by_default = [&gpu] {
    void* pointer = nullptr;
    must(cudaMallocAsync(&pointer, mebibyte, gpu.stream));
    must(cudaFreeAsync(pointer, gpu.stream));
    must(cudaStreamSynchronize(gpu.stream));
  };
  bench::at_least_faster(20, timed(gpu, "a pooled 1 MiB buffer", 50, pooled),
                         timed(gpu, "cudaMallocAsync", 5, by_default));
#else
  bench::skip("RAII calls against cudart: no toolkit");
#endif
}

}  // namespace

void bench::set_up() {
  const Status cuda = init();
  if (!cuda || cuda.simulated()) return skip("RAII calls: no GPU");
  static Gpu gpu;
  std::printf("           %s, driver %s\n", Device::current().name().c_str(),
              cuda.driver_release());
  add_launches(gpu);
  add_copies(gpu);
  add_events_and_queries(gpu);
  add_pools(gpu);
}
