// When copies are done, and staged copies.
#include <chrono>
#include <cudaload/sim.hpp>
#include <numeric>
#include <random>
#include <thread>

#include "add_ptx.hpp"
#include "support.hpp"

using namespace cudaload;

namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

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
