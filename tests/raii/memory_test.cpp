#include <algorithm>
#include <cudaload/sim.hpp>
#include <numeric>
#include <random>

#include "add_ptx.hpp"
#include "support.hpp"
#include "support/gpu.hpp"

using namespace cudaload;
using test::download;

namespace {

template <typename T = int>
std::vector<T> counting(std::size_t count) {
  std::vector<T> numbers(count);
  std::iota(numbers.begin(), numbers.end(), T{1});
  return numbers;
}

struct Box {
  Offset at;
  Extent size;
};

constexpr Extent volume{7, 6, 5};
constexpr std::size_t volume_count = volume.width * volume.height * volume.depth;

Offset random_offset(const Extent& size, std::mt19937& random) {
  return {random() % (volume.width - size.width + 1), random() % (volume.height - size.height + 1),
          random() % (volume.depth - size.depth + 1)};
}

Box random_box(std::mt19937& random) {
  const Extent size{random() % (volume.width + 1), 1 + random() % volume.height,
                    1 + random() % volume.depth};
  return {random_offset(size, random), size};
}

std::vector<std::size_t> indices_of(const Box& box) {
  std::vector<std::size_t> indices;
  for (std::size_t z = box.at.z; z < box.at.z + box.size.depth; ++z)
    for (std::size_t y = box.at.y; y < box.at.y + box.size.height; ++y)
      for (std::size_t x = box.at.x; x < box.at.x + box.size.width; ++x)
        indices.push_back((z * volume.height + y) * volume.width + x);
  return indices;
}

// Copies random boxes from one volume to another, and does the same to a vector.
template <typename To, typename From>
void check_box_copies(const To& to, const From& from) {
  std::mt19937 random(3);
  const Stream stream;
  const std::vector<int> source = counting(volume_count);
  std::vector<int> expected(volume_count);
  std::vector<int> actual(volume_count);
  copy(from, source);
  copy(to, expected);
  for (int round = 0; round < 30; ++round) {
    const Box a = random_box(random);
    const Box b{random_offset(a.size, random), a.size};
    if (round % 2 == 0) {
      copy(to.box(a.at, a.size), from.box(b.at, b.size));
    } else {
      copy(to.box(a.at, a.size), from.box(b.at, b.size), stream);
    }
    const auto written = indices_of(a);
    const auto read = indices_of(b);
    for (std::size_t i = 0; i < written.size(); ++i) expected[written[i]] = source[read[i]];
    copy(actual, to);
    REQUIRE(actual == expected);
  }
}

template <std::size_t Size>
void check_fills(std::mt19937& random) {
  using Value = std::array<unsigned char, Size>;
  const DeviceBuffer<unsigned char> bytes(volume_count * Size + 3);
  const PitchedBuffer<Value> padded(volume);
  for (std::size_t round = 0; round < 12; ++round) {
    CAPTURE(Size, round);
    Value value{};
    for (unsigned char& byte : value)
      byte = static_cast<unsigned char>(round % 3 == 0 ? 7 : random());
    const auto linear = bytes.subspan(round % 4, volume_count * Size).template as<Value>();
    const PitchedSpan<Value> rows = round < 8 ? pitched(linear, volume) : padded.view();
    const Box box = random_box(random);
    std::vector<Value> expected(volume_count);
    std::vector<Value> actual(volume_count);
    fill(rows, {});
    fill(rows.box(box.at, box.size), value);
    for (const std::size_t i : indices_of(box)) expected[i] = value;
    copy(actual, rows);
    REQUIRE((actual == expected));
    fill(linear, value);
    REQUIRE((download(linear) == std::vector<Value>(volume_count, value)));
  }
}

}  // namespace

SHARED_CASE("Data survives a trip through every kind of memory, blocking and on a stream") {
  const std::vector<int> numbers = counting(1000);
  std::vector<int> own(1000);
  const Stream stream(CU_STREAM_NON_BLOCKING);
  const DeviceBuffer<int> first(1000);
  const DeviceBuffer<int> second(1000);
  const PinnedBuffer<int> pinned(1000);
  const MappedBuffer<int> mapped(1000);
  const ManagedBuffer<int> managed(1000);
  const RegisteredMemory registered(own.data(), own.size());
  const auto travel = [&](const std::vector<int>& data, const auto&... on) {
    copy(pinned, data, on...);
    copy(first, pinned, on...);
    copy(second, first, on...);
    copy(managed, second, on...);
    copy(mapped, managed, on...);
    copy(registered.device(), mapped.device(), on...);
  };
  travel(numbers);
  CHECK(own == numbers);
  const std::vector<int> reversed(numbers.rbegin(), numbers.rend());
  travel(reversed, stream);
  stream.synchronize();
  CHECK(own == reversed);
  CHECK(managed[0] == 1000);

  CHECK(pointer_attributes(first.data() + 5).start == first.get());
  CHECK(pointer_attributes(first.get()).bytes == first.size_bytes());
  CHECK(pointer_attributes(first.get()).kind == MemoryKind::device);
  CHECK(pointer_attributes(first.get()).context.get() == first.owning_context());
  CHECK(pointer_attributes(first.get()).device == Device::current());
  CHECK(pointer_attributes(managed.data()).kind == MemoryKind::managed);
  CHECK(pointer_attributes(own.data()).kind == MemoryKind::host);
  CHECK(pointer_attributes(own.data()).device_address == registered.device().get());
  CHECK(pointer_attributes(&stream).kind == MemoryKind::unknown);
}

SHARED_CASE("Kernels use mapped and managed memory in place") {
  const Module code = Module::load(add_ptx);
  const MappedBuffer<float> mapped(2);
  const ManagedBuffer<float> managed(2);
  std::fill(mapped.begin(), mapped.end(), 1.0F);
  fill(managed, 2.0F);
  CHECK(managed[1] == 2.0F);
  prefetch(managed, Device::current());
  code.kernel("add").launch({1, 2}, mapped, mapped, managed, 2U);
  prefetch(managed, CU_DEVICE_CPU);
  StreamView().synchronize();
  CHECK(mapped[1] == 3.0F);
}

SHARED_CASE("Zero-length buffers, copies and fills work") {
  const DeviceBuffer<int> device(0);
  const MemoryPool pool(Device::current());
  const PitchedBuffer<int> rows(5, 0);
  std::vector<int> nothing;
  CHECK(copy(device, nothing));
  CHECK(copy(nothing, PinnedBuffer<int>(0), nullptr));
  CHECK(copy(MappedBuffer<int>(0), ManagedBuffer<int>(0)));
  CHECK(copy(RegisteredMemory(nothing.data(), 0), pool.allocate<int>(0)));
  CHECK(copy(rows, nothing));
  CHECK(copy(Array(array_of<int>(0)), nothing));
  CHECK(fill(device, 1));
  CHECK(fill(rows, 1));
  CHECK(device.subspan(0).empty());
  CHECK(IpcBuffer<int>(ipc_handle(device)).empty());
}

SHARED_CASE("Sizes that overflow, differ or do not fit are errors that name them") {
  constexpr std::size_t wraps = SIZE_MAX / 4 + 2;
  std::vector<int> host(12);
  const DeviceBuffer<int> ten(10);
  const PitchedBuffer<int> rows(4, 3);
  const MemoryPool pool(Device::current());
  CHECK_SAYS("overflows", DeviceBuffer<int>(wraps));
  CHECK_SAYS("overflows", PinnedBuffer<int>(wraps));
  CHECK_SAYS("overflows", MappedBuffer<int>(wraps));
  CHECK_SAYS("overflows", RegisteredMemory(host.data(), wraps));
  CHECK_SAYS("overflows", pool.allocate<int>(wraps));
  CHECK_SAYS("overflows", PitchedBuffer<int>(1, wraps, 4));
  CHECK_SAYS("overflows", pitched(host, {1, wraps}));
  CHECK_SAYS("overflows",
             copy(DeviceSpan<int>(ten.get(), wraps), HostSpan<int>(host.data(), wraps)));
  CHECK_SAYS("1125899906842624 bytes", DeviceBuffer<char>(std::size_t{1} << 50U));
  CHECK_SAYS("12 elements and the destination 10", copy(ten, host));
  CHECK_SAYS("40 bytes x 1 x 1 and the destination 16 bytes x 3 x 1", copy(rows, ten));
  CHECK_SAYS("12 bytes x 4 x 1", copy(rows, pitched(host, {3, 4})));
  CHECK_SAYS("not within 10", ten.subspan(11));
  CHECK_SAYS("not within 10", ten.subspan(2, SIZE_MAX));
  CHECK_SAYS("not within 4 x 3 x 1", rows.box({1, 1}, {3, 3}));
  CHECK_SAYS("do not fit in 48", pitched(host, {4, 3}, 20));
  CHECK_SAYS("overlap", pitched(host, {4, 3}, 12));
  CHECK_SAYS("not whole", ten.first(3).as<double>());
  CHECK_SAYS("aligned", ten.subspan(1, 2).as<double>());
  CHECK_SAYS("10 elements", read_value(ten));
}

SHARED_CASE("Random boxes are copied between pitched, host and managed memory") {
  const PitchedBuffer<int> first(volume);
  const PitchedBuffer<int> second(volume);
  const ManagedBuffer<int> managed(volume_count);
  std::vector<int> host(2 * volume_count);
  const auto host_rows = pitched(host, volume, 2 * volume.width * sizeof(int));
  check_box_copies(first, second);
  check_box_copies(first, host_rows);
  check_box_copies(host_rows, pitched(managed, volume));
}

SHARED_CASE("Random boxes are copied to, from and between arrays") {
  const auto shape = array_of<int>(volume.width, volume.height, volume.depth);
  const Array first(shape);
  const Array second(shape);
  const PitchedBuffer<int> rows(volume);
  check_box_copies(first, second);
  check_box_copies(first, rows);
  check_box_copies(rows, first);

  const std::vector<int> numbers = counting(24);
  for (const auto& other : {array_of<int>(24), array_of<std::uint8_t, 4>(6, 4),
                            array_of<short, 2>(8, 0, 3, CUDA_ARRAY3D_LAYERED)}) {
    const Array array(other);
    std::vector<int> back(24);
    copy(array, numbers);
    copy(back, array);
    CHECK(back == numbers);
  }
  CHECK_SAYS("not within 7 x 6 x 5", first.box({0, 0, 5}, {1}));
}

SHARED_CASE("Values of any size and alignment fill exactly their box") {
  std::mt19937 random(4);
  check_fills<1>(random);
  check_fills<2>(random);
  check_fills<3>(random);
  check_fills<4>(random);
  check_fills<12>(random);
}

SHARED_CASE("Wide values fill large device and pinned buffers") {
  const DeviceBuffer<double> device(5'000'000);
  const PinnedBuffer<double> pinned(1000);
  fill(device, 0.1);
  fill(pinned, 0.1);
  CHECK(std::count(pinned.begin(), pinned.end(), 0.1) == 1000);
  CHECK((download(device) == std::vector<double>(device.size(), 0.1)));
}

SHARED_CASE("A pool keeps its memory until it is trimmed, and its buffers may outlast it") {
  constexpr std::size_t count = std::size_t{1} << 20U;
  MemoryPool pool(Device::current());
  Stream stream;
  {
    const auto buffer = pool.allocate<char>(count, stream);
    CHECK(pool.used_bytes() == count);
  }
  stream.synchronize();
  CHECK(pool.used_bytes() == 0);
  CHECK(pool.reserved_bytes() >= count);
  pool.trim();
  CHECK(pool.reserved_bytes() == 0);

  auto moved = pool.allocate<int>(1);
  CHECK(moved.free_on(stream));
  CHECK_FALSE(moved);
  const auto late = pool.allocate<int>(3, stream);
  stream.close();
  pool.close();
  fill(late, 4, late.stream());
  CHECK(download(late) == std::vector<int>(3, 4));
}

GPU_CASE("Another process shares a span and an event") {
  struct Handles {
    IpcMemoryHandle memory;
    CUipcEventHandle event;
  };
  const DeviceBuffer<char> neighbour(100);
  const DeviceBuffer<int> shared(6);
  const Event ready(CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING);
  fill(shared, 1, nullptr);
  ready.record();
  Handles handles{ipc_handle(shared.subspan(2, 3)), ipc_handle(ready)};
  const auto bytes = HostSpan<Handles>(&handles, 1).as<unsigned char>();
  std::string text;
  for (const unsigned byte : bytes) text += std::to_string(byte) + " ";

  if (test::isolated({{"TEST_HANDLES", text}})) {
    char* rest = std::getenv("TEST_HANDLES");
    for (unsigned char& byte : bytes)
      byte = static_cast<unsigned char>(std::strtoul(rest, &rest, 10));
    CHECK_SAYS("not whole", IpcBuffer<double>(handles.memory));
    const IpcBuffer<int> theirs(handles.memory);
    CHECK(open_ipc_event(handles.event).synchronize());
    CHECK(download(theirs) == std::vector<int>(3, 1));
    fill(theirs, 2);
  } else {
    CHECK(download(shared) == std::vector<int>{1, 1, 2, 2, 2, 1});
    const Event plain;
    CHECK_SAYS("CU_EVENT_INTERPROCESS", ipc_handle(plain));
  }
}

SHARED_CASE("A growing buffer keeps its address and its elements, and frees them all") {
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
  {
    // The simulator reserves the host's addresses, of which ThreadSanitizer leaves few.
    GrowingBuffer<unsigned> numbers(std::size_t{1} << (test::simulated() ? 32U : 38U));
    address = numbers.get();
    CHECK(numbers.empty());
    std::vector<unsigned> expected;
    for (const unsigned count : {1U, 1000U, 600'000U, 5U, 3'000'000U}) {
      const std::size_t kept = std::min<std::size_t>(numbers.size(), count);
      numbers.resize(count);
      fill(numbers.subspan(kept), count);
      expected.resize(numbers.size(), count);
      CHECK(numbers.get() == address);
      CHECK((download(numbers) == expected));
    }
    CHECK_SAYS("that were reserved", numbers.resize(numbers.max_size() + 1));
    CHECK(numbers.size() == expected.size());
    bytes = numbers.size_bytes();
    CHECK(pointer_attributes(address + bytes - 1).kind == MemoryKind::device);
  }
  CHECK(pointer_attributes(address).kind == MemoryKind::unknown);
  CHECK(pointer_attributes(address + bytes - 1).kind == MemoryKind::unknown);
}

TEST_CASE("A growing buffer is freed after a reset (GPU)", "[gpu]") {
  test::require_gpu();
  if (!test::isolated()) return;
  Context context = Context::primary(Device::at(0));
  context.make_current();
  GrowingBuffer<int> number(1);
  number.resize(1);
  const CUdeviceptr address = number.get();
  Context::reset_primary(Device::at(0));
  context = Context::primary(Device::at(0));
  context.make_current();
  REQUIRE(pointer_attributes(address).kind == MemoryKind::device);
  CHECK(number.close());
  CHECK(pointer_attributes(address).kind == MemoryKind::unknown);
}
