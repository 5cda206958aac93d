// The simulator stays as fast with many allocations as with few, and copies as fast as memcpy.
#include <algorithm>
#include <cstring>
#include <cudaload/sim.hpp>
#include <random>

#include "support.hpp"
#include "support/ratios.hpp"

namespace {

constexpr std::size_t few = 1'000;
constexpr std::size_t many = 100'000;
constexpr std::size_t buffer_bytes = 256;
constexpr std::size_t large_bytes = std::size_t{64} << 20U;

// Makes a fresh simulator with that many allocations, and returns them in a random order.
std::vector<CUdeviceptr> populate(std::size_t count, std::size_t bytes) {
  cudaload::sim::start();
  CUcontext context = nullptr;
  must(cuDevicePrimaryCtxRetain(&context, 0));
  must(cuCtxSetCurrent(context));
  std::vector<CUdeviceptr> buffers(count);
  for (CUdeviceptr& buffer : buffers) must(cuMemAlloc(&buffer, bytes));
  std::shuffle(buffers.begin(), buffers.end(), std::mt19937(1));
  return buffers;
}

// The mean time of `step`, after an untimed tenth as many.
template <typename Step>
double seconds_for_each(std::size_t count, Step step) {
  for (std::size_t i = 0; i <= count / 10; ++i) step(i);
  const auto all = [&] {
    for (std::size_t i = 0; i < count; ++i) step(i);
  };
  return seconds_of(all) / static_cast<double>(count);
}

// Times `call` on `used` buffers, picked at random among `live` ones.
template <typename Call>
std::string among(const std::string& what, std::size_t used, std::size_t live, Call call) {
  const std::string name =
      what + ", " + std::to_string(used) + " of " + std::to_string(live) + " live";
  return bench::add_measured(name, 1, [=] {
    const std::vector<CUdeviceptr> buffers = populate(live, buffer_bytes);
    return seconds_for_each(std::max(used, 20 * few),
                            [&](std::size_t i) { call(buffers[i % used]); });
  });
}

template <typename Copy>
std::string large(const std::string& name, Copy copy) {
  return bench::add_measured(name + ", 64 MiB", 1, [=] {
    const CUdeviceptr device = populate(1, large_bytes)[0];
    std::vector<char> host(large_bytes, 1);
    must(cuMemsetD8(device, 2, large_bytes));
    return seconds_for_each(3, [&](std::size_t) { copy(device, host.data()); });
  });
}

void* bytes_at(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

void bench::set_up() {
  const auto copy = [](CUdeviceptr buffer) {
    must(cuMemcpyHtoD(buffer + 64, &buffer, sizeof buffer));
  };
  const auto cycle = [](CUdeviceptr buffer) {
    must(cuMemAlloc(&buffer, buffer_bytes));
    must(cuMemFree(buffer));
  };
  const std::string copy_among_few = among("small copy", few, few, copy);
  at_most(2, among("small copy", few, many, copy), copy_among_few);
  // This one also pays for data that no longer fits the processor's caches.
  compare(among("small copy", many, many, copy), copy_among_few);
  at_most(2, among("allocate and free", 1, many, cycle), among("allocate and free", 1, few, cycle));

  at_most(1.1,
          large("cuMemcpyHtoD",
                [](CUdeviceptr to, char* from) { must(cuMemcpyHtoD(to, from, large_bytes)); }),
          large("memcpy in",
                [](CUdeviceptr to, char* from) { std::memcpy(bytes_at(to), from, large_bytes); }));
  at_most(1.1,
          large("cuMemcpyDtoH",
                [](CUdeviceptr from, char* to) { must(cuMemcpyDtoH(to, from, large_bytes)); }),
          large("memcpy out", [](CUdeviceptr from, char* to) {
            std::memcpy(to, bytes_at(from), large_bytes);
            benchmark::DoNotOptimize(to);
          }));

  const auto absurd = [](CUdeviceptr buffer) {
    if (cuMemAlloc(&buffer, std::size_t{1} << 60U) != CUDA_ERROR_OUT_OF_MEMORY)
      must(CUDA_ERROR_UNKNOWN);
  };
  compare(among("refuse an absurd size", 1, few, absurd), copy_among_few);
}
