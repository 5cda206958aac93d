#include <algorithm>
#include <cudaload/sim.hpp>
#include <future>
#include <memory>
#include <random>
#include <thread>

#include "add_ptx.hpp"
#include "support.hpp"
#include "support/gpu.hpp"

using namespace cudaload;

static_assert(!std::is_copy_constructible_v<Stream> && std::is_nothrow_move_assignable_v<Stream>);
static_assert(std::is_nothrow_move_constructible_v<DeviceBuffer<int>>);
static_assert(std::is_nothrow_copy_constructible_v<Error>);
static_assert(std::is_trivially_copyable_v<StreamView> &&
              sizeof(TextureView) == sizeof(CUtexObject));
static_assert(std::is_convertible_v<Stream&, CUstream> && !std::is_convertible_v<Stream, CUstream>);
static_assert(!std::is_convertible_v<Stream, StreamView> &&
              !std::is_assignable_v<StreamView&, Stream>);
static_assert(!std::is_convertible_v<DeviceBuffer<int>, DeviceSpan<const int>>);
static_assert(std::is_convertible_v<ManagedBuffer<int>&, DeviceSpan<const int>>);

namespace {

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

using Owners = std::vector<std::shared_ptr<void>>;

template <typename T>
const T& keep(Owners& owners, T owner) {
  const auto kept = std::make_shared<T>(std::move(owner));
  owners.push_back(kept);
  return *kept;
}

// One of each kind, in the current context.
void make_and_use_everything(Owners& owners) {
  alignas(4096) static std::array<int, 1024> registered;
  const Stream& stream = keep(owners, Stream());
  const auto& buffer = keep(owners, DeviceBuffer<float>(8));
  keep(owners, Event()).record(stream);
  keep(owners, PinnedBuffer<int>(8));
  keep(owners, MappedBuffer<int>(8));
  keep(owners, ManagedBuffer<int>(8));
  keep(owners, RegisteredMemory(registered.data(), registered.size()));
  fill(keep(owners, PitchedBuffer<double>(8, 2)), 1.0, stream);
  keep(owners, keep(owners, MemoryPool(Device::current())).allocate<int>(8, stream));
  const unsigned filled = fill(buffer, 1.0F, stream) ? 8 : 0;
  keep(owners, Module::load(add_ptx))
      .kernel("add")
      .launch({1, 8, 0, stream}, buffer, buffer, buffer, filled);
  stream.launch_host_function([held = std::make_unique<int>()] {});
  stream.synchronize();
  const Array& array = keep(owners, Array(array_of<float>(8, 8, 0, CUDA_ARRAY3D_SURFACE_LDST)));
  keep(owners, Surface(array));
  keep(owners, Texture(array));
  keep(owners, Texture(keep(owners, MipmappedArray(array_of<float>(8, 8), 2))));
  keep(owners, Linker());
  keep(owners,
       keep(owners, Graph::capture(stream, [&] { fill(buffer, 0, stream); })).instantiate());
}

void check_reset_spares_newer_resources(void (*reset)()) {
  Owners owners;
  auto context = Context::primary(Device::at(0));
  context.make_current();
  make_and_use_everything(owners);
  reset();
  context = Context::primary(Device::at(0));
  context.make_current();
  const DeviceBuffer<float> newer(8);
  const Stream stream;
  owners.clear();
  fill(newer, 3.0F, stream);
  CHECK(test::download(newer) == std::vector<float>(8, 3.0F));
  const Error swallowed = take_error();
  INFO(swallowed.what());
  CHECK_FALSE(swallowed);
}

void reset_by_the_layer() { Context::reset_primary(Device::at(0)); }
void reset_behind_its_back() { CUDALOAD_CHECK(cuDevicePrimaryCtxReset(0)); }

void check_first_sticky_error_is_reported() {
  const Error error = test::error_of([] {
    const CurrentContext context(Context::create(Device::at(0)));
    Owners owners;
    make_and_use_everything(owners);
    const Module code = Module::load(test::kernels_ptx);
    const Stream stream;
    code.kernel("crash").launch({1, 1, 0, stream});
    stream.synchronize();
  });
  CHECK(error == CUDA_ERROR_ILLEGAL_ADDRESS);
  CHECK(error.fatal());
  CHECK_THAT(error.expression(), test::says("cuStreamSynchronize"));
  CHECK(take_error() == CUDA_ERROR_ILLEGAL_ADDRESS);
  CHECK_FALSE(ContextView::current());
}

// The list is older than the driver, so it ends after the driver's own clean-up.
void leave_owners_until_exit(void (*start)()) {
  static Owners until_exit;
  thread_local Owners until_thread_exit;
  start();
  const CurrentContext context(keep(until_exit, Context::primary(Device::at(0))));
  make_and_use_everything(until_exit);
  CHECK(keep(until_thread_exit, Stream()).synchronize());
}

}  // namespace

SHARED_CASE("Moving, releasing and adopting hand over one resource") {
  DeviceBuffer<int> first(4);
  fill(first, 9);
  const CUdeviceptr address = first.get();
  DeviceBuffer<int> second(1);
  second = std::move(first);
  CHECK(first.empty());  // NOLINT(bugprone-use-after-move)
  auto& same = second;
  second = std::move(same);
  const DeviceSpan<int> released = second.release();
  CHECK_FALSE(second);
  CHECK(released.get() == address);
  auto adopted = DeviceBuffer<int>::adopt(released);
  CHECK(test::download(adopted) == std::vector<int>(4, 9));
  CHECK(adopted.close());
  CHECK(adopted.close());
  CHECK(pointer_attributes(address).kind == MemoryKind::unknown);

  CUstream raw = Stream().release();
  CHECK(Stream::adopt(raw).get() == raw);
  CHECK_FALSE(Stream(no_handle));
  CHECK(Context::adopt(Context::primary(Device::at(0)).release()).primary_of() == Device::at(0));
}

SHARED_CASE("Owners end in any order and on any thread, which keeps its own context") {
  std::mt19937 random(2);
  CUcontext own = ContextView::current();
  for (int round = 0; round < (test::simulated() ? 40 : 3); ++round) {
    Owners owners;
    {
      const CurrentContext scope(keep(owners, Context::create(Device::at(Device::count() - 1))));
      make_and_use_everything(owners);
    }
    if (round != 0) std::shuffle(owners.begin(), owners.end(), random);
    std::array<CUcontext, 2> afterwards{};
    const auto end_half = [&](std::size_t half) {
      if (half == 1) ContextView(own).make_current();
      for (std::size_t i = half; i < owners.size(); i += 2) owners[i].reset();
      afterwards[half] = ContextView::current();
    };
    std::thread without_context(end_half, 0);
    std::thread with_context(end_half, 1);
    without_context.join();
    with_context.join();
    CHECK(afterwards == std::array<CUcontext, 2>{nullptr, own});
  }
}

SHARED_CASE("A buffer stays usable after its context's owner is gone") {
  Context context = Context::create(Device::at(0));
  DeviceBuffer<int> number;
  {
    const CurrentContext scope(context);
    number = DeviceBuffer<int>(1);
    write_value(number, 3);
  }
  context.close();
  const CurrentContext scope(number.owning_context());
  CHECK(read_value(number) == 3);
}

SIMULATOR_CASE("A destructor's first error is kept until it is taken, and close() reports one") {
  DeviceSpan<int> unfreed;
  sim::fail("cuMemFree", CUDA_ERROR_UNKNOWN);
  sim::fail("cuEventDestroy", CUDA_ERROR_INVALID_HANDLE);
  {
    const Event event;
    const DeviceBuffer<int> buffer(1);
    unfreed = buffer;
  }
  CHECK(peek_error() == CUDA_ERROR_UNKNOWN);
  CHECK(take_error().expression() == std::string("cuMemFree"));
  CHECK_FALSE(peek_error());

  auto again = DeviceBuffer<int>::adopt(unfreed);
  sim::fail("cuMemFree", CUDA_ERROR_UNKNOWN);
  CHECK_SAYS("cuMemFree", again.close());
  CHECK_FALSE(again);
  sim::fail("cuMemFree", CUDA_ERROR_DEINITIALIZED);
  CHECK(DeviceBuffer<int>::adopt(unfreed).close());
}

TEST_CASE("Failing each driver call in turn leaks nothing, with exceptions or a handler") {
  for (const ErrorHandler handler : {ErrorHandler(), ErrorHandler([](const Error&) {})}) {
    test::start_simulator();
    set_error_handler(handler);
    const sim::Sweep sweep = sim::fail_each_call([] {
      Owners owners;
      const Context& peer = keep(owners, Context::primary(choose_device()));
      const CurrentContext scope(keep(owners, Context::create(find_device("1"))));
      if (!scope || !peer) return;
      keep(owners, PeerAccess(scope.context(), peer));
      make_and_use_everything(owners);
    });
    set_error_handler(nullptr);
    take_error();
    CHECK(sweep.failed_calls > 100);
    // After a handler returns, the program goes on with empty objects, which the driver refuses.
    for (const sim::Finding& finding : sweep.findings) {
      const bool refused = finding.kind == sim::Kind::invalid_argument;
      if (handler == nullptr || !refused) FAIL_CHECK(finding.message);
    }
  }
}

TEST_CASE("Owners from before a reset leave newer resources alone") {
  const auto check = [](void (*reset)()) {
    test::start_simulator();
    check_reset_spares_newer_resources(reset);
    test::check_simulator_is_clean();
  };
  if (test::isolated()) check(reset_behind_its_back);
  // Such a driver has no context ids.
  if (test::isolated({{"CUDALOAD_MAX_VERSION", "11.4"}})) check(reset_by_the_layer);
  if (test::isolated({{"CUDALOAD_MAX_VERSION", "11.4"}})) check(reset_behind_its_back);
}

TEST_CASE("Before CUDA 12.0, lone owners in a raw context do not allocate or free memory") {
  if (!test::isolated({{"CUDALOAD_MAX_VERSION", "11.4"}})) return;
  test::start_simulator();
  for (std::size_t resets = 0; resets < 3; ++resets) {
    CUcontext raw = nullptr;
    CUDALOAD_CHECK(cuDevicePrimaryCtxRetain(&raw, 0));
    CUDALOAD_CHECK(cuCtxSetCurrent(raw));
    for (int i = 0; i < 10; ++i) CHECK(Event().record());
    CHECK(sim::count_calls("cuMemAlloc") == resets + 1);
    const Event older;
    reset_behind_its_back();
  }
  CHECK(sim::count_calls("cuMemFree") == 0);
  CHECK(sim::count_calls("cuEventDestroy") == 30);
  CHECK_FALSE(take_error());
}

SIMULATOR_CASE("A temporary owner's pointer and elements serve until the end of the statement") {
  CHECK(pointer_attributes(DeviceBuffer<int>(1).get()).kind == MemoryKind::device);
  const auto seven = [] {
    PinnedBuffer<int> number(1);
    number[0] = 7;
    return number;
  };
  const int element = seven()[0];
  CHECK(element == 7);
}

TEST_CASE("Owners from before a reset leave newer resources alone (GPU)", "[gpu]") {
  test::require_gpu();
  if (test::isolated()) check_reset_spares_newer_resources(reset_behind_its_back);
  if (test::isolated({{"CUDALOAD_MAX_VERSION", "11.4"}}))
    check_reset_spares_newer_resources(reset_by_the_layer);
  if (test::isolated({{"CUDALOAD_MAX_VERSION", "11.4"}}))
    check_reset_spares_newer_resources(reset_behind_its_back);
}

TEST_CASE("Owners survive a sticky error while unwinding, and the first error is reported") {
  test::start_simulator();
  check_first_sticky_error_is_reported();
  for (const sim::Finding& leak : sim::leaks()) FAIL_CHECK(leak.message);
}

TEST_CASE("Owners survive a sticky error while unwinding (GPU)", GPU_FAULT_TAGS) {
  test::require_leave_to_fault();
  test::require_gpu();
  if (test::isolated()) check_first_sticky_error_is_reported();
}

TEST_CASE("A callback that a sticky error overtakes is freed without being called") {
  test::start_simulator();
  const CurrentContext context(Device::at(0));
  const Stream stream;
  const auto calls = std::make_shared<std::atomic<int>>(0);
  std::promise<void> gate;
  stream.launch_host_function([opened = gate.get_future()] { opened.wait(); });
  stream.launch_host_function([calls] { ++*calls; });
  sim::raise_sticky();
  gate.set_value();
  CHECK(ERROR_OF(stream.synchronize()).fatal());
  CHECK(test::becomes_unique(calls));
  CHECK(*calls == 0);
}

TEST_CASE("Static and thread-local owners end quietly with the process") {
  if (test::isolated()) leave_owners_until_exit(test::start_simulator);
}

TEST_CASE("Static and thread-local owners end quietly with the process (GPU)", "[gpu]") {
  if (test::isolated()) leave_owners_until_exit([] { test::require_gpu(); });
}
