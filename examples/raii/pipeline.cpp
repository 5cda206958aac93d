// Doubles a long vector in chunks. Two streams take turns, so that one chunk's copies overlap the
// other's kernel.
#include <algorithm>
#include <atomic>
#include <cudaload/raii.hpp>
#include <numeric>

#include "add_ptx.hpp"

int main() try {
  constexpr unsigned chunk = 1U << 20U;
  constexpr std::size_t chunks = 16;
  const cudaload::CurrentContext context(cudaload::choose_device());
  const auto code = cudaload::Module::load(add_ptx);
  const cudaload::Kernel add = code.kernel("add");

  // Only page-locked memory is copied while the host goes on.
  const cudaload::PinnedBuffer<float> numbers(chunks * chunk);
  std::fill(numbers.begin(), numbers.end(), 1.5F);

  struct Lane {
    cudaload::Stream stream{CU_STREAM_NON_BLOCKING};
    cudaload::DeviceBuffer<float> work{chunk};
  };
  const std::array<Lane, 2> lanes;
  const cudaload::Event start;
  const cudaload::Event end;
  std::atomic<int> finished{0};

  start.record(lanes[0].stream);
  for (std::size_t i = 0; i < chunks; ++i) {
    const auto& [stream, work] = lanes[i % 2];
    const auto part = numbers.subspan(i * chunk, chunk);
    cudaload::copy(work, part, stream);
    add.launch({cudaload::blocks_for(chunk, 256), 256, 0, stream}, work, work, work, chunk);
    cudaload::copy(part, work, stream);
    stream.launch_host_function([&finished] { ++finished; });
  }
  end.record(lanes[1].stream);
  lanes[0].stream.wait(end);
  end.record(lanes[0].stream);

  const double milliseconds = cudaload::elapsed_milliseconds(start, end);
  std::printf("%d chunks add up to %.0f, after %.2f ms.\n", finished.load(),
              std::accumulate(numbers.begin(), numbers.end(), 0.0), milliseconds);
} catch (const cudaload::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
