// The RAII layer's hot calls against the driver's own and cudart's, on a GPU.
#include <chrono>
#include <cudaload/raii.hpp>

#include "support/ratios.hpp"

#ifdef HAS_CUDART
#include <cuda_runtime_api.h>
#endif

namespace {

using namespace cudaload;

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
constexpr double thin = 1.03;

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

// Times queueing alone: the batch fits the stream's queue, which is emptied off the clock.
template <typename Call>
std::string add_queued(const Gpu& gpu, const std::string& name, Call call) {
  return bench::add_measured(name, 100, [&gpu, call] {
    constexpr int batch = 100;
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < batch; ++i) call();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    gpu.stream.synchronize();
    return taken.count() / batch;
  });
}

void add_launches(Gpu& gpu) {
  const auto launch = [&gpu] { gpu.kernel.launch({1, 32, 0, gpu.stream}, gpu.device, 7U); };
  bench::at_most(thin, add_queued(gpu, "Kernel::launch", launch),
                 add_queued(gpu, "cuLaunchKernel", [&gpu] {
                   CUdeviceptr data = gpu.device.get();
                   unsigned count = 7;
                   std::array<void*, 2> arguments{&data, &count};
                   must(cuLaunchKernel(gpu.kernel, 1, 1, 1, 32, 1, 1, 0, gpu.stream,
                                       arguments.data(), nullptr));
                 }));

  const auto hundred = [launch] {
    for (int i = 0; i < 100; ++i) launch();
  };
  gpu.graph = Graph::capture(gpu.stream, hundred).instantiate();
  const std::string replay = bench::add("a graph of 100 launches", [&gpu] {
    gpu.graph.launch(gpu.stream);
    gpu.stream.synchronize();
  });
  bench::at_least_faster(5, replay, bench::add("100 launches", [&gpu, hundred] {
                           hundred();
                           gpu.stream.synchronize();
                         }));
}

void add_copies(const Gpu& gpu) {
  const auto to = gpu.device.first(64);
  const auto from = gpu.host.first(64);
  bench::at_most(
      thin, add_queued(gpu, "copy 64 B on a stream", [=, &gpu] { copy(to, from, gpu.stream); }),
      add_queued(gpu, "cuMemcpyHtoDAsync 64 B",
                 [=, &gpu] { must(cuMemcpyHtoDAsync(to.get(), from.data(), 64, gpu.stream)); }));
  bench::at_most(
      thin, bench::add("copy 64 B back", [=] { copy(from, to); }),
      bench::add("cuMemcpyDtoH 64 B", [=] { must(cuMemcpyDtoH(from.data(), to.get(), 64)); }));
  bench::at_most(thin, bench::add("copy 64 MiB", [&gpu] { copy(gpu.device, gpu.host); }),
                 bench::add("cuMemcpyHtoD 64 MiB", [&gpu] {
                   must(cuMemcpyHtoD(gpu.device.get(), gpu.host.data(), gpu.host.size()));
                 }));
}

void add_events_and_pools(const Gpu& gpu) {
  bench::at_most(
      thin, add_queued(gpu, "Event::record", [&gpu] { gpu.event.record(gpu.stream); }),
      add_queued(gpu, "cuEventRecord", [&gpu] { must(cuEventRecord(gpu.event, gpu.stream)); }));
  gpu.idle_event.record(gpu.idle_stream);
  gpu.idle_event.synchronize();
  gpu.idle_stream.synchronize();
  bench::at_most(
      thin,
      bench::add("Event::query", [&gpu] { benchmark::DoNotOptimize(gpu.idle_event.query()); }),
      bench::add("cuEventQuery", [&gpu] { must(cuEventQuery(gpu.idle_event)); }));
  const std::string query =
      bench::add("Stream::query", [&gpu] { benchmark::DoNotOptimize(gpu.idle_stream.query()); });
  bench::at_most(thin, query,
                 bench::add("cuStreamQuery", [&gpu] { must(cuStreamQuery(gpu.idle_stream)); }));

  const std::string pooled = bench::add("a pooled 1 MiB buffer", [&gpu] {
    gpu.pool.allocate<char>(mebibyte, gpu.stream).close();
    gpu.stream.synchronize();
  });
  bench::compare(pooled, bench::add("the same pool through the C API", [&gpu] {
                   CUdeviceptr address = 0;
                   must(cuMemAllocFromPoolAsync(&address, mebibyte, gpu.pool, gpu.stream));
                   must(cuMemFreeAsync(address, gpu.stream));
                   must(cuStreamSynchronize(gpu.stream));
                 }));
#ifdef HAS_CUDART
  bench::at_least_faster(
      2, query, bench::add("cudaStreamQuery", [&gpu] { must(cudaStreamQuery(gpu.idle_stream)); }));
  bench::at_least_faster(20, pooled, bench::add("cudaMallocAsync 1 MiB", [&gpu] {
                           void* pointer = nullptr;
                           must(cudaMallocAsync(&pointer, mebibyte, gpu.stream));
                           must(cudaFreeAsync(pointer, gpu.stream));
                           must(cudaStreamSynchronize(gpu.stream));
                         }));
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
  add_events_and_pools(gpu);
}
