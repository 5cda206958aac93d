// Where nothing is thrown, a handle whose creation failed must not pass for the null handle.
#include <cudaload/sim.hpp>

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
