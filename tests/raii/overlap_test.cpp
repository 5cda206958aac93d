// A copy is refused if, and only if, its two sides share a byte.
#include <random>
#include <set>

#include "support.hpp"

using namespace cudaload;

namespace {

std::set<CUdeviceptr> bytes_of(const PitchedSpan<char>& span) {
  std::set<CUdeviceptr> bytes;
  const Extent size = span.extent();
  for (std::size_t z = 0; z < size.depth; ++z)
    for (std::size_t y = 0; y < size.height; ++y)
      for (std::size_t x = 0; x < size.width; ++x) bytes.insert(span.box({x, y, z}, {1}).get());
  return bytes;
}

}  // namespace

SIMULATOR_CASE("Random boxes in one buffer are refused exactly when they overlap") {
  const DeviceBuffer<char> buffer(512);
  std::mt19937 random(9);
  const auto below = [&](std::size_t limit) -> std::size_t { return random() % limit; };
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    const Extent size{1 + below(3), 1 + below(3), 1 + below(3)};
    const auto place = [&] {
      return PitchedSpan<char>(buffer.get() + below(50), size, size.width + 3 * below(2),
                               CU_MEMORYTYPE_DEVICE, size.height + 2 * below(2));
    };
    const PitchedSpan<char> to = place();
    const PitchedSpan<char> from = place();
    std::set<CUdeviceptr> all = bytes_of(to);
    std::set<CUdeviceptr> shared = bytes_of(from);
    all.merge(shared);
    const std::string error = test::error_if_any([&] { copy(to, from); });
    CAPTURE(round, error);
    REQUIRE((error.find("sides overlap") != std::string::npos) == !shared.empty());
    refused += shared.empty() ? 0 : 1;
  }
  CHECK(refused > 200);
  CHECK(refused < 1800);
}

SHARED_CASE("Views of different types overlap too") {
  const ManagedBuffer<int> managed(8);
  const DeviceSpan<int> device = managed;
  const HostSpan<int> host = managed;
  const ContextView context = ContextView::current();
  CHECK_SAYS("overlap", copy(device.subspan(1, 4), managed.first(4)));
  CHECK_SAYS("overlap", copy(host.first(4), device.subspan(3, 4)));
  CHECK_SAYS("overlap", copy(pitched(device, {2, 2}), managed.subspan(3, 4)));
  CHECK_SAYS("overlap", copy_peer(device, context, device, context));
  CHECK(copy(device.subspan(4), managed.first(4)));
}

SHARED_CASE("Boxes of one array must not overlap") {
  const Array array(array_of<float>(8, 8));
  CHECK_SAYS("overlap", copy(array.box({1, 1}, {4, 4}), array.box({0, 0}, {4, 4})));
  CHECK(copy(array.box({4, 1}, {4, 4}), array.box({0, 0}, {4, 4})));
}
