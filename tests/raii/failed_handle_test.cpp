// Where nothing is thrown, a handle whose creation failed must not pass for an empty one.
#include <cudaload/sim.hpp>

#include "add_ptx.hpp"
#include "support.hpp"

using namespace cudaload;

namespace {

template <typename Make>
auto failing(Make make) {
  const ErrorHandler before = set_error_handler([](const Error&) {});
  auto made = make();
  set_error_handler(before);
  return made;
}

constexpr const char* had_failed = "a call that had failed";

}  // namespace

SIMULATOR_CASE("A stream that failed is not the default stream") {
  sim::fail("cuStreamCreateWithPriority", CUDA_ERROR_OUT_OF_MEMORY);
  const Stream stream = failing([] { return Stream(); });
  const StreamView view = stream;
  const Module code = Module::load(test::kernels_ptx);
  const MemoryPool pool(Device::current());
  const ManagedBuffer<int> a(1);
  const DeviceBuffer<int> b(1);
  const ContextView context = ContextView::current();
  CHECK(stream.get() == nullptr);
  CHECK_SAYS(had_failed, fill(a, 1, view));
  CHECK_SAYS(had_failed, copy(a, b, stream));
  CHECK_SAYS(had_failed, copy_peer(a, context, b, context, stream));
  CHECK_SAYS(had_failed, prefetch(a, 0, stream));
  CHECK_SAYS(had_failed, code.kernel("bump").launch({1, 1, 0, stream}, 1U));
  CHECK_SAYS(had_failed, code.kernel<void(unsigned)>("bump").launch({1, 1, 0, view}, 1));
  CHECK_SAYS(had_failed, pool.allocate<int>(1, stream));
  CHECK_SAYS(had_failed, pool.allocate<int>(1).free_on(stream));
  CHECK_SAYS(had_failed, Event().record(stream));
  CHECK_SAYS(had_failed, Graph::capture(stream, [] {}));
  CHECK_SAYS(had_failed, GraphExec().launch(stream));
  CHECK_SAYS(had_failed, stream.synchronize());
  CHECK_SAYS(had_failed, stream.query());
  CHECK_SAYS(had_failed, stream.wait(nullptr));
  CHECK_SAYS(had_failed, stream.launch_host_function([] {}));
  CHECK(fill(b, 1, Stream(no_handle)));
}

SIMULATOR_CASE("A launch's stream is still written and read as a raw one") {
  struct Foreign {
    CUstream raw;
    operator CUstream() const { return raw; }
  };
  static_assert(!std::is_assignable_v<decltype(LaunchConfig::stream)&, Stream>);
  LaunchConfig config{1, 1, 0, 0};  // NOLINT(modernize-use-nullptr): as in <<<1, 1, 0, 0>>>.
  CHECK(config.stream == nullptr);
  CUDALOAD_CHECK(cuStreamCreate(&config.stream, 0));
  const Stream owner = Stream::adopt(config.stream);
  CHECK(owner);
  config = {1, 1, 0, Foreign{owner}};
  CHECK(config.stream == owner.get());
  config.stream = nullptr;
  CHECK_FALSE(config.stream);
}

SIMULATOR_CASE("A texture or surface that failed is not launched, though an empty one is") {
  const Module code = Module::load(test::ptx(".visible .entry k(.param .u64 a) { ret; }"));
  const auto check = [&](const auto& object) {
    CHECK_SAYS(had_failed, code.kernel("k").launch({0, 1}, object));
    CHECK_SAYS(had_failed, code.kernel<void(CUtexObject)>("k").launch({0, 1}, object.view()));
  };
  const DeviceBuffer<float> linear(4);
  const PitchedBuffer<float> rows(4, 4);
  check(failing([&] { return Texture(linear, {}, 3); }));
  check(failing([&] { return Texture(rows, {}, 3); }));
  check(failing([&] { return Texture(linear, {CU_TR_FILTER_MODE_LINEAR}); }));
  check(failing([] { return Texture(ArrayView()); }));
  check(failing([] { return Texture(MipmappedArrayView()); }));
  check(failing([] { return Surface(ArrayView()); }));
  CHECK(code.kernel("k").launch({0, 1}, Texture()));
  test::forget_findings();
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
