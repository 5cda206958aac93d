// Staged copies of pageable memory against the driver's own, on a GPU.
#include <algorithm>
#include <chrono>
#include <cudaload/raii.hpp>
#include <vector>

#include "support/pairs.hpp"

namespace {

using namespace cudaload;

constexpr std::size_t largest = std::size_t{256} << 20U;

struct Memory {
  CurrentContext context{Device::at(0)};
  DeviceBuffer<char> device{largest};
  std::vector<char> host = std::vector<char>(largest, 1);
  Stager stager;
};

template <typename Call>
bench::Side timed(const std::string& name, std::size_t bytes, Call call) {
  const std::size_t batch = std::max<std::size_t>((std::size_t{128} << 10U) / bytes, 1);
  return {name + " " + std::to_string(bytes >> 10U) + " KiB", [batch, call] {
            const auto start = std::chrono::steady_clock::now();
            for (std::size_t i = 0; i < batch; ++i) call();
            const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
            return taken.count() / static_cast<double>(batch);
          }};
}

void add_size(Memory& memory, std::size_t bytes) {
  const auto device = memory.device.first(bytes);
  const HostSpan<char> host(memory.host.data(), bytes);
  const Stager& stager = memory.stager;
  const auto up = timed("staged up", bytes, [=, &stager] { copy(device, host, stager); });
  const auto down = timed("staged down", bytes, [=, &stager] { copy(host, device, stager); });
  const auto raw_up = timed("cuMemcpyHtoD and its wait", bytes, [=] {
    CUDALOAD_CHECK(cuMemcpyHtoD(device.get(), host.data(), bytes));
    CUDALOAD_CHECK(cuStreamSynchronize(nullptr));
  });
  const auto raw_down = timed("cuMemcpyDtoH", bytes, [=] {
    CUDALOAD_CHECK(cuMemcpyDtoH(host.data(), device.get(), bytes));
  });
  const std::size_t turns = bytes > (std::size_t{4} << 20U) ? 3 : bench::default_turns;
  if (bytes == largest) {
    bench::at_least_faster(4, up, raw_up, turns);
    bench::at_least_faster(2, down, raw_down, turns);
  } else {
    // Small copies make the driver's own call, and have the margin of the other hot calls.
    bench::at_most(1.03, up, raw_up, turns);
    bench::at_most(1.03, down, raw_down, turns);
  }
}

}  // namespace

void bench::set_up() {
  const Status cuda = init();
  if (!cuda || cuda.simulated()) return skip("staged copies: no GPU");
  static Memory memory;
  for (std::size_t bytes = 4096; bytes <= largest; bytes *= 2) add_size(memory, bytes);
}
