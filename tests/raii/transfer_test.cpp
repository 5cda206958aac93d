// When copies are done, staged copies, growing buffers, and memory that failed.
#include <chrono>
#include <cudaload/sim.hpp>
#include <numeric>
#include <random>
#include <thread>

#include "add_ptx.hpp"
#include "support.hpp"
#include "support/gpu.hpp"

using namespace cudaload;
using test::download;

namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

// Each expression must compile for an owner with a name, and not for a temporary one.
#define NOT_ON_TEMPORARY(Type, ...)                                                              \
  constexpr auto RAII_JOIN(use_, __LINE__) = [](auto&& named) -> decltype(void(__VA_ARGS__)) {}; \
  static_assert(std::is_invocable_v<decltype(RAII_JOIN(use_, __LINE__)), Type&> &&               \
                !std::is_invocable_v<decltype(RAII_JOIN(use_, __LINE__)), Type>)
#define OWNER std::forward<decltype(named)>(named)

NOT_ON_TEMPORARY(DeviceBuffer<float>, OWNER.first(4));
NOT_ON_TEMPORARY(DeviceBuffer<float>, OWNER.subspan(4));
NOT_ON_TEMPORARY(PinnedBuffer<float>, OWNER.subspan(4, 1));
NOT_ON_TEMPORARY(PooledBuffer<float>, OWNER.template as<int>());
NOT_ON_TEMPORARY(GrowingBuffer<float>, OWNER.first(1));
NOT_ON_TEMPORARY(MappedBuffer<float>, OWNER.device());
NOT_ON_TEMPORARY(DeviceBuffer<float>, pitched(OWNER, {2, 2}));
NOT_ON_TEMPORARY(const DeviceBuffer<float>, pitched(OWNER, {2, 2}));
NOT_ON_TEMPORARY(DeviceBuffer<float>, Texture(OWNER));
NOT_ON_TEMPORARY(DeviceBuffer<float>, ipc_handle(OWNER));
NOT_ON_TEMPORARY(PitchedBuffer<float>, OWNER.box({}, {1, 1}));
NOT_ON_TEMPORARY(Array, OWNER.box());
NOT_ON_TEMPORARY(Array, OWNER.box({}, {1, 1}));
NOT_ON_TEMPORARY(MipmappedArray, OWNER.level(0));
NOT_ON_TEMPORARY(Context, OWNER.make_current());
NOT_ON_TEMPORARY(Module, OWNER.template kernel<void()>("k"));

}  // namespace

SHARED_CASE("A kernel on a non-blocking stream sees what a blocking copy or fill wrote") {
  const Module code = Module::load(add_ptx);
  const auto add = code.kernel<void(float*, const float*, const float*, unsigned)>("add");
  const Stream stream(CU_STREAM_NON_BLOCKING);
  const DeviceBuffer<float> buffer(250'000);
  const DeviceBuffer<float> sum(1);
  const auto last = buffer.subspan(buffer.size() - 1);
  int stale = 0;
  for (int round = 1; round <= 600; ++round) {
    const std::vector<float> numbers(buffer.size(), static_cast<float>(round));
    if (round % 3 == 0) copy(buffer, numbers);
    if (round % 3 == 1) copy(pitched(buffer, {500, 500}), numbers);
    if (round % 3 == 2) fill(buffer, numbers[0]);
    add.launch({1, 1, 0, stream}, sum, last, last, 1);
    stream.synchronize();
    if (read_value(sum) != 2 * numbers[0]) ++stale;
  }
  CHECK(stale == 0);
}

SIMULATOR_CASE("A blocking copy to a device waits for the default stream") {
  const DeviceBuffer<int> buffer(4);
  const std::vector<int> numbers(4);
  copy(buffer, numbers);
  copy(pitched(buffer, {2, 2}), numbers);
  CHECK(sim::count_calls("cuStreamSynchronize") == 2);
  CHECK_SAYS("overlap", copy(buffer.first(2), buffer.subspan(1, 2)));
  CHECK(copy(buffer.first(2), buffer.subspan(2)));
}

SHARED_CASE("Staged copies of any size and alignment move every byte, and no other") {
  std::mt19937 random(5);
  const std::size_t room = (test::simulated() ? 11 : 80) * mebibyte;
  std::vector<std::uint32_t> words(room / 4);
  std::iota(words.begin(), words.end(), 0x01020304U);
  const auto source = HostSpan<std::uint32_t>(words.data(), words.size()).as<char>();
  const DeviceBuffer<char> device(room);
  for (const unsigned threads : {1U, 3U, 0U}) {
    const Stager stager(threads);
    for (const std::size_t bytes : {std::size_t{0}, mebibyte - 1, mebibyte, room - 64,
                                    8 * mebibyte + random() % (room - 9 * mebibyte)}) {
      const std::size_t at = 1 + random() % 32;
      CAPTURE(threads, bytes, at);
      fill(device, 'x');
      copy(device.subspan(at, bytes), source.subspan(3, bytes), stager);
      std::string expected = std::string(at, 'x').append(source.data() + 3, bytes) + 'x';
      std::string found(expected.size(), '-');
      copy(found, device.first(found.size()));
      CHECK((found == expected));
      found.assign(expected.size() + 1, '-');
      copy(HostSpan<char>(found.data(), expected.size()), device.first(expected.size()), stager);
      CHECK((found == expected + '-'));
    }
  }
}

SHARED_CASE("A staged copy follows earlier work, and threads can share a stager") {
  const Stager stager(2);
  const Stream stream;
  const DeviceBuffer<char> device(2 * mebibyte);
  fill(device, 1);
  stream.launch_host_function([] { std::this_thread::sleep_for(std::chrono::milliseconds(30)); });
  fill(device, 2, stream);
  std::array<std::vector<char>, 2> found;
  const auto fetch = [&](std::size_t index) {
    const CurrentContext scope(stager.owning_context());
    found[index].resize(device.size());
    copy(found[index], device, stager);
  };
  std::thread other(fetch, 1);
  fetch(0);
  other.join();
  for (const auto& each : found) CHECK((each == std::vector<char>(device.size(), 2)));

  found[0].pop_back();
  CHECK_SAYS("The source has", copy(device, found[0], stager));
  CHECK_SAYS("is empty", copy(device, found[1], Stager(no_handle)));
  CHECK_SAYS("more than 256", Stager(1000));
  const CurrentContext elsewhere(Context::create(Device::at(0)));
  CHECK_SAYS("another context", copy(device, found[1], stager));
}

TEST_CASE("Failing each call of a staged copy in turn leaks nothing and hides no failure") {
  test::start_simulator();
  const std::vector<char> sent(8 * mebibyte, 'a');
  const sim::Sweep sweep = sim::fail_each_call([&] {
    const CurrentContext context(Device::at(0));
    const DeviceBuffer<char> device(sent.size());
    const Stager stager(1);
    std::vector<char> back(mebibyte);
    copy(device, sent, stager);
    copy(back, device.subspan(7 * mebibyte), stager);
    CHECK(std::memcmp(back.data(), sent.data(), back.size()) == 0);
  });
  take_error();
  CHECK(sweep.failed_calls > 30);
  for (const sim::Finding& finding : sweep.findings) FAIL_CHECK(finding.message);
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

SIMULATOR_CASE("Where nothing is thrown, memory that failed does not pass for empty") {
  const Module code = Module::load(add_ptx);
  const MemoryPool pool(Device::current());
  const DeviceBuffer<float> good(1);
  set_error_handler([](const Error&) {});
  sim::limit_memory(0);
  DeviceBuffer<float> failed(8);
  const DeviceBuffer<float> moved = std::move(failed);
  const PitchedBuffer<float> rows(8, 8);
  const auto pooled = pool.allocate<float>(8);
  std::vector<float> none;
  CHECK(moved.empty());
  CHECK_FALSE(fill(moved, 1));
  CHECK_FALSE(copy(none, moved));
  CHECK_FALSE(copy(moved, moved));
  CHECK_FALSE(fill(rows, 1));
  CHECK_FALSE(copy(none, rows));
  CHECK_FALSE(fill(pooled, 1));
  CHECK_FALSE(fill(moved.first(0).as<int>(), 1));
  CHECK_FALSE(fill(good.first(2), 1));
  CHECK_FALSE(fill(pitched(good, {2, 2}), 1));
  CHECK_FALSE(fill(code.global<int>("absent"), 1));
  CHECK_FALSE(fill(ManagedBuffer<int>(SIZE_MAX), 1));
  CHECK_FALSE(copy(none, Array(array_of<float>(8))));
  CHECK_FALSE(code.kernel("add").launch({0, 1}, moved, good, good, 0U));
  CHECK_FALSE(
      code.kernel<void(float*, float*, float*, int)>("add").launch({0, 1}, good, moved, good, 0));
  CHECK_FALSE(code.kernel<void()>("add").launch({0, 1}));
  CHECK(fill(DeviceBuffer<int>(0), 1));
  set_error_handler(nullptr);
}

SIMULATOR_CASE("A texture refuses the settings that would be ignored") {
  const PitchedBuffer<int> wide(8, 8);
  const DeviceBuffer<float> linear(8);
  constexpr auto point = CU_TR_FILTER_MODE_POINT;
  CHECK_SAYS("these have 32", Texture(wide, {point, CU_TR_ADDRESS_MODE_CLAMP, false, true}));
  CHECK_SAYS("filter needs floats", Texture(wide, {CU_TR_FILTER_MODE_LINEAR}));
  CHECK_SAYS("need normalized_coordinates", Texture(wide, {point, CU_TR_ADDRESS_MODE_WRAP}));
  CHECK_SAYS("read by index", Texture(linear, {CU_TR_FILTER_MODE_LINEAR}));
}

GPU_CASE("A texture refuses to normalize an array of 32-bit integers") {
  const Sampling normalized{CU_TR_FILTER_MODE_POINT, CU_TR_ADDRESS_MODE_CLAMP, false, true};
  CHECK_SAYS("these have 32", Texture(Array(array_of<unsigned>(8, 8)), normalized));
  CHECK_SAYS("these have 32", Texture(MipmappedArray(array_of<int>(8, 8), 2), normalized));
  CHECK(Texture(Array(array_of<short>(8, 8)), normalized));
}

SIMULATOR_CASE("choose_device passes over a device that another process has in exclusive mode") {
  sim::set_attribute(1, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 1000);
  sim::set_attribute(1, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, CU_COMPUTEMODE_EXCLUSIVE_PROCESS);
  CHECK(choose_device() == 1);
  sim::fail_always("cuDevicePrimaryCtxRetain", CUDA_ERROR_DEVICE_UNAVAILABLE);
  CHECK(choose_device() == 0);
  CHECK_SAYS("in exclusive mode, and another process has it", choose_device({0, 0, 1000}));
}
