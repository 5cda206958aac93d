#include <cctype>
#include <cudaload/sim.hpp>
#include <numeric>
#include <random>

#include "add_ptx.hpp"
#include "support.hpp"

using namespace cudaload;
using test::says;

namespace {

void start_three_devices() {
  constexpr std::size_t gibibyte = std::size_t{1} << 30U;
  sim::start(
      {{"Old", 4 * gibibyte, 6, 1, "0000:0a:00.0", "12345678-0000-0000-0000-000000000001"},
       {"Wide", 8 * gibibyte, 8, 6, "0001:0a:00.0", "abcd0000-1111-2222-3333-444444444444"},
       {"New", 2 * gibibyte, 12, 0, "0000:c1:1f.0", "abce0000-1111-2222-3333-444444444444"}});
  for (const auto& [device, count] : {std::pair{0, 10}, {1, 80}, {2, 40}})
    sim::set_attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, count);
}

std::string respell(std::string_view text, std::mt19937& random) {
  std::string spelled(random() % 3, ' ');
  for (const char c : text)
    spelled += static_cast<char>(random() % 2 == 0 ? std::toupper(c) : std::tolower(c));
  return spelled + (random() % 2 == 0 ? "\t\n" : "");
}

}  // namespace

SHARED_CASE("A device's properties agree with the driver, and each of its names finds it") {
  CHECK(devices().size() == static_cast<std::size_t>(Device::count()));
  CHECK(Device::current() == Device::at(0));
  for (const Device device : devices()) {
    const DeviceProperties properties = device.properties();
    CUdevice raw = -1;
    CUDALOAD_CHECK(cuDeviceGetByPCIBusId(&raw, properties.pci_bus_id.c_str()));
    CHECK(raw == device.get());
    CHECK(properties.warp_size == 32);
    CHECK(properties.max_threads_per_block == 1024);
    CHECK(properties.can_map_host_memory);
    CHECK(properties.uuid.size() == 40);
    CHECK(find_device(properties.uuid) == device);
    CHECK(find_device(properties.pci_bus_id) == device);
    CHECK(find_device(std::to_string(device.get())) == device);
  }
  CHECK_SAYS("Index 99", Device::at(99));
}

TEST_CASE("A device is found by any ordinary spelling of its index, UUID or PCI id") {
  start_three_devices();
  CHECK(Device::at(1).uuid() == "GPU-abcd0000-1111-2222-3333-444444444444");
  std::mt19937 random(1);
  const std::vector<std::pair<const char*, int>> names{
      {"2", 2},         {"cuda:1", 1},
      {"00", 0},        {"GPU-abce", 2},
      {"MIG-abcd0", 1}, {"12345678000000000000000000000001", 0},
      {"0a:00.0", 0},   {"abcd0000-1111-2222-3333-444444444444", 1},
      {"1:a:0", 1},     {"00000000:C1:1F.0", 2},
      {"c1:1f", 2}};
  for (int round = 0; round < 10; ++round) {
    for (const auto& [text, index] : names) {
      const std::string spelled = respell(text, random);
      CAPTURE(spelled);
      CHECK(find_device(spelled).get() == index);
    }
  }
}

TEST_CASE("A name that fits no single device is an error that lists them") {
  start_three_devices();
  for (const char* text :
       {"", "-1", "1.5", "1 2", "gpu", "GPU-xyz", "0a:", "1:2:3:4", "0x1", "4294967296"}) {
    CAPTURE(text);
    CHECK_SAYS("is no index", find_device(text));
  }
  for (const char* text : {"3", "GPU-f", "0a:00.1", "0002:0a:00.0"})
    CHECK_THAT(ERROR_OF(find_device(text)).what(),
               says("names 0 devices") && says("1: Wide, sm_86"));
  CHECK_SAYS("names 2 devices", find_device("GPU-abc"));
}

TEST_CASE("The largest device that meets the requirements is chosen") {
  start_three_devices();
  CHECK(choose_device().name() == "Wide");
  CHECK(choose_device({90}).name() == "New");
  CHECK(choose_device([](const DeviceProperties& is) { return is.name == "Old"; }).get() == 0);
  CHECK_SAYS("2: New, sm_120, 2048 MiB", choose_device({90, std::size_t{3} << 30U}));
  sim::set_attribute(1, CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, 0);
  CHECK(choose_device({0, 0, 0, true}).name() == "New");
  sim::set_attribute(1, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, CU_COMPUTEMODE_PROHIBITED);
  CHECK(choose_device().name() == "New");
}

SHARED_CASE("A context is current only within its scope, and is configured without being so") {
  CUcontext outer = ContextView::current();
  const Context created =
      Context::create(Device::at(0), CU_CTX_SCHED_BLOCKING_SYNC | CU_CTX_MAP_HOST);
  CHECK(created.set_limit(CU_LIMIT_STACK_SIZE, 4096));
  CHECK(created.set_cache_config(CU_FUNC_CACHE_PREFER_L1));
  CHECK(created.limit(CU_LIMIT_STACK_SIZE) == 4096);
  CHECK(created.cache_config() == CU_FUNC_CACHE_PREFER_L1);
  CHECK((created.flags() & CU_CTX_SCHED_BLOCKING_SYNC) != 0);
  CHECK(created.device() == Device::at(0));
  CHECK(created.memory_info().total == Device::at(0).total_memory());
  CHECK(created.memory_info().free > 0);
  CHECK(ContextView::current().limit(CU_LIMIT_STACK_SIZE) != 4096);
  {
    const CurrentContext scope(created);
    CHECK(ContextView::current().get() == created.get());
    CHECK(MappedBuffer<int>(1).owning_context() == created.get());
  }
  CHECK(ContextView::current().get() == outer);
  created.make_current();
  CHECK(ContextView::current().get() == created.get());
  ContextView(outer).make_current();
}

SHARED_CASE("An owner of the primary context releases it without resetting it") {
  const DeviceBuffer<int> number(1);
  write_value(number, 7);
  {
    const Context second = Context::primary(Device::at(0), CU_CTX_SCHED_AUTO);
    CHECK(second.get() == ContextView::current().get());
  }
  CHECK(read_value(number) == 7);
}

TEST_CASE("Peer access goes one way, and lasts until its last owner ends") {
  test::start_simulator();
  sim::set_peer(1, 0, false);
  {
    const Context reader = Context::primary(Device::at(0));
    Context holder = Context::create(Device::at(1));
    CHECK(reader.device().can_access_peer(holder.device()));
    CHECK_FALSE(holder.device().can_access_peer(reader.device()));
    CHECK(ERROR_OF(PeerAccess(holder, reader)) == CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
    test::forget_findings();

    const CurrentContext holding(holder);
    const DeviceBuffer<float> remote(1);
    write_value(remote, 2.0F);
    PeerAccess first(reader, holder);
    PeerAccess second(reader, holder);
    first.close();
    const CurrentContext reading(reader);
    const Module code = Module::load(add_ptx);
    code.kernel("add").launch({1, 1}, remote, remote, remote, 1U);
    CHECK(read_value(remote) == 4.0F);
    CHECK(sim::count_calls("cuCtxDisablePeerAccess") == 0);
    second.close();
    CHECK(sim::count_calls("cuCtxDisablePeerAccess") == 1);

    CUDALOAD_CHECK(cuCtxEnablePeerAccess(holder, 0));
    PeerAccess(reader, holder).close();
    CHECK(cuCtxEnablePeerAccess(holder, 0) == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
    const PeerAccess adopted = PeerAccess::adopt({reader, holder});
    holder.close();
  }
  CHECK(sim::count_calls("cuCtxDisablePeerAccess") == 2);
  CHECK_FALSE(take_error());
  test::check_simulator_is_clean();
}

SHARED_CASE("Linear and pitched memory is copied between contexts") {
  const ContextView here = ContextView::current();
  const Context there = Context::create(Device::at(Device::count() - 1));
  DeviceBuffer<int> linear;
  PitchedBuffer<int> rows;
  {
    const CurrentContext scope(there);
    linear = DeviceBuffer<int>(24);
    rows = PitchedBuffer<int>(2, 3, 4);
  }
  std::vector<int> numbers(24);
  std::iota(numbers.begin(), numbers.end(), 1);
  const DeviceBuffer<int> local(24);
  copy(local, numbers);
  copy_peer(linear, there, local, here);
  copy_peer(rows, there, local, here);
  const Stream stream;
  fill(local, 0);
  copy_peer(local, here, linear, there, stream);
  CHECK(test::download(local) == numbers);
  fill(local, 0);
  copy_peer(local, here, rows, there, stream);
  CHECK(test::download(local) == numbers);
}

SIMULATOR_CASE("choose_device passes over a device that another process has in exclusive mode") {
  sim::set_attribute(1, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 1000);
  sim::set_attribute(1, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, CU_COMPUTEMODE_EXCLUSIVE_PROCESS);
  CHECK(choose_device() == 1);
  sim::fail_always("cuDevicePrimaryCtxRetain", CUDA_ERROR_DEVICE_UNAVAILABLE);
  CHECK(choose_device() == 0);
  CHECK_SAYS("in exclusive mode, and another process has it", choose_device({0, 0, 1000}));
}
