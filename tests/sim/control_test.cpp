// Choosing the simulator, setting it up, and making it fail.
#include <array>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support.hpp"
#include "support/files.hpp"

using namespace test;
using Catch::Matchers::ContainsSubstring;
using sim::Kind;

namespace {

Outcome run_plain(Environment environment, const std::vector<std::string>& arguments = {}) {
  environment["CUDALOAD_DRIVER"] = "sim";
  return run(program("sim_plain_program"), arguments, environment);
}

CUresult try_allocation(std::size_t bytes = 64) {
  CUdeviceptr data = 0;
  return cuMemAlloc(&data, bytes);
}

}  // namespace

TEST_CASE("An unmodified C program gets right data") {
  const Outcome outcome = run_plain({{"CUDALOAD_SIM_REPORT", "1"}});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, ContainsSubstring("sum 5950") && ContainsSubstring("devices 1"));
  CHECK(outcome.err.empty());
}

TEST_CASE("The strict setting fails a process that has findings, and no other") {
  CHECK(run_plain({{"CUDALOAD_SIM_STRICT", "1"}}).status == 0);
  CHECK(run_plain({{"CUDALOAD_SIM_STRICT", "off"}}, {"bugs"}).status == 1);
  const Outcome outcome = run_plain({{"CUDALOAD_SIM_STRICT", " Yes "}}, {"bugs"});
  CHECK(outcome.status == 86);
  CHECK_THAT(outcome.out, ContainsSubstring("gave 1"));
  CHECK_THAT(outcome.err, ContainsSubstring("an earlier cuMemFree released") &&
                              ContainsSubstring("CUDALOAD_SIM_STRICT fails the process"));
}

TEST_CASE("A call that is not modelled is a finding, but asking for it is none") {
  start();
  CHECK_FALSE(cudaload::init().has("cuIpcGetMemHandle"));
  CHECK_THAT(sim::take_findings(), IsEmpty());
  CUipcMemHandle handle{};
  GIVES(NOT_SUPPORTED, cuIpcGetMemHandle(&handle, allocate(64)));
  expect_finding(Kind::not_modelled, "cuIpcGetMemHandle", "does not model this call");
}

TEST_CASE("A call that the driver's version lacks is no finding") {
  if (!isolated()) return;
  sim::set_driver_version(11000);
  start();
  CUdeviceptr data = 0;
  GIVES(NOT_SUPPORTED, cuMemAllocAsync(&data, 64, nullptr));
  CHECK_THAT(sim::take_findings(), IsEmpty());
}

TEST_CASE("An unmodified program has its findings printed only on request") {
  CHECK(run_plain({}, {"bugs"}).err.empty());
  CHECK_THAT(run_plain({{"CUDALOAD_SIM_REPORT", " On "}}, {"bugs"}).err,
             ContainsSubstring("cuMemFree: an earlier cuMemFree released the 400 bytes") &&
                 ContainsSubstring("cuMemAlloc: nothing released the 400 bytes"));
}

TEST_CASE("The environment sets devices, memory and faults") {
  const auto gives = [](const char* variable, const char* value, const char* expected) {
    CAPTURE(variable, value);
    const Outcome outcome = run_plain({{variable, value}, {"CUDALOAD_SIM_REPORT", "1"}});
    CHECK_THAT(outcome.out + outcome.err, ContainsSubstring(expected));
  };
  gives("CUDALOAD_SIM_DEVICES", " 300", "devices 300");
  gives("CUDALOAD_SIM_DEVICES", "0", "cuInit(0) gave 100");
  gives("CUDALOAD_SIM_MEMORY", "799", "&second, sizeof numbers) gave 2");
  gives("CUDALOAD_SIM_MEMORY", "1 KiB", "sum 5950");
  gives("CUDALOAD_SIM_FAIL", "cuMemAlloc@2", "&second, sizeof numbers) gave 2");
  gives("CUDALOAD_SIM_FAIL", "@3=999", "cuCtxSetCurrent(context) gave 999");
  gives("CUDALOAD_SIM_FAIL", "cuEventQuery, cumemcpydtod = illegal_address", "gave 700");
  gives("CUDALOAD_SIM_FAIL", "cuInit=CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "cuInit(0) gave 803");

  gives("CUDALOAD_SIM_DEVICES", "-1", "CUDALOAD_SIM_DEVICES is \"-1\". Write a number");
  gives("CUDALOAD_SIM_MEMORY", "lots", "CUDALOAD_SIM_MEMORY is \"lots\". Write a size");
  gives("CUDALOAD_SIM_FAIL", "cuMalloc", "\"cuMalloc\" is not an entry point");
  gives("CUDALOAD_SIM_FAIL", "cuMemAlloc=oops", "\"oops\" is not a result code");
  gives("CUDALOAD_SIM_REPORT", "loud", "CUDALOAD_SIM_REPORT is \"loud\"");
}

TEST_CASE("The simulator works before and after main, and reports leaks last") {
  const Outcome outcome = run(program("sim_outside_main"), {},
                              {{"CUDALOAD_DRIVER", "sim"}, {"CUDALOAD_SIM_REPORT", "1"}});
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "7 0;7 0;");
  CHECK(outcome.err.empty());
}

TEST_CASE("Linking the controls does not choose the simulator or bypass cudaload") {
  if (isolated({{"CUDALOAD_DRIVER", "none"}})) {
    sim::reset();
    GIVES(NO_DEVICE, cuInit(0));
    CHECK(sim::count_calls("cuInit") == 0);
  }
  if (isolated()) CHECK_FALSE(cudaload::load().simulated());
  if (isolated({{"CUDALOAD_HIDE", "cuMemAlloc cuStreamCreate"}})) {
    start();
    GIVES(NOT_SUPPORTED, try_allocation());
    OK(cuStreamDestroy(get(cuStreamCreateWithPriority, 0, 0)));
  }
}

TEST_CASE("The simulator is refused once a real driver is loaded") {
  if (!isolated({{"CUDALOAD_DRIVER", real_driver_folder()}})) return;
  REQUIRE(cudaload::load());
  CHECK_THROWS_AS(sim::start(), std::runtime_error);
}

TEST_CASE("cudaload-info says that the driver is simulated") {
  const Outcome outcome = run(program("cudaload-info"), {}, {{"CUDALOAD_DRIVER", "sim"}});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, ContainsSubstring("SIMULATED"));
}

TEST_CASE("The driver has the newest version, or the one set before it loads") {
  if (isolated()) CHECK(sim::start().driver_version() == CUDALOAD_CATALOG_VERSION);
  if (isolated()) {
    sim::set_driver_version(11010);
    const cudaload::Status cuda = sim::start();
    CHECK(get(cuDriverGetVersion) == 11010);
    CHECK_FALSE(cuda.has("cuMemAllocAsync"));
    OK(cuCtxDestroy(get(create_context, 0, 0)));
    CHECK_THROWS_WITH(sim::set_driver_version(12000), ContainsSubstring("loaded already"));
  }
}

TEST_CASE("Devices have the properties that they are given") {
  sim::start({{}, {"Big", 1000, 7, 5, "3B:02.0", "GPU-00112233-4455-6677-8899-AABBCCDDEEFF"}});
  sim::set_attribute(1, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 0);
  std::array<char, 32> text{};
  OK(cuDeviceGetName(text.data(), 32, 1));
  CHECK(std::string(text.data()) == "Big");
  OK(cuDeviceGetPCIBusId(text.data(), 32, 1));
  CHECK(std::string(text.data()) == "0000:3B:02.0");
  CHECK(get(cuDeviceGetByPCIBusId, "00000000:3b:02.0") == 1);
  CHECK(get(cuDeviceGetUuid, 1).bytes[2] == 0x22);
  CHECK(get(cuDeviceGetAttribute, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 1) == 5);

  enter(1);
  CUdeviceptr data = 0;
  GIVES(NOT_SUPPORTED, cuMemAllocManaged(&data, 8, CU_MEM_ATTACH_GLOBAL));
  OK(try_allocation(1000));
  GIVES(OUT_OF_MEMORY, try_allocation(1));
  CHECK_THROWS_WITH(sim::set_devices({}), ContainsSubstring("cannot change while context"));
  CHECK(sim::start(0).reason() == cudaload::Reason::no_device);
  CHECK(sim::start().usable());
}

TEST_CASE("What the simulator restates of cuda.h agrees with this one") {
  start();
  int value = 0;
  const auto last = static_cast<CUdevice_attribute>(CU_DEVICE_ATTRIBUTE_MAX - 1);
  OK(cuDeviceGetAttribute(&value, last, 0));
#if CUDA_VERSION >= 12020
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.maxSize = 100;
  CUmemoryPool pool = get(cuMemPoolCreate, &properties);
  CUdeviceptr data = 0;
  GIVES(OUT_OF_MEMORY, cuMemAllocFromPoolAsync(&data, 101, pool, nullptr));
  OK(cuMemAllocFromPoolAsync(&data, 100, pool, nullptr));
#endif
#if CUDA_VERSION >= 13000
  CUcontext context = nullptr;
  CUctxCigParam graphics{};
  CUctxCreateParams parameters{};
  OK(cuCtxCreate(&context, &parameters, 0, 0));
  parameters.cigParams = &graphics;
  GIVES(NOT_SUPPORTED, cuCtxCreate(&context, &parameters, 0, 0));
#endif
}

TEST_CASE("A request that makes no sense names its cause") {
  sim::start();
  const auto refused = [](const char* words, auto function, auto... arguments) {
    CHECK_THAT(function(arguments...), ContainsSubstring(words));
  };
  const auto devices = [&](const char* words, const std::vector<sim::Device>& list) {
    CHECK_THROWS_WITH(sim::set_devices(list), ContainsSubstring(words));
  };
  devices("not a PCI id", {{"", 0, 0, 0, "0:100:0"}});
  devices("not a UUID", {{"", 0, 0, 0, "", "GPU-12"}});
  devices("not a compute capability", {{"", 0, -1}});
  devices("PCI id of an earlier one", {{}, {"", 0, 0, 0, "1:0"}});
  CHECK(get(cuDeviceGetCount) == 1);
  refused("not a CUDA version", cudaload_sim_set_driver_version, 12);
  refused("There is no device 1", cudaload_sim_set_peer, 0, 1, 1);
  refused("There is no device -1", cudaload_sim_raise_sticky, -1, 700);
  refused("null", cudaload_sim_define_kernel, nullptr);
  CHECK_THROWS_WITH(sim::fail("cuIpcGetMemHandle", CUDA_ERROR_UNKNOWN),
                    ContainsSubstring("not simulated"));
  CHECK_THROWS_WITH(sim::fail("cuMemAlloc", CUDA_SUCCESS),
                    ContainsSubstring("not the code of an error"));
  CHECK_THROWS_WITH(sim::fail_call(0, CUDA_ERROR_UNKNOWN), ContainsSubstring("counted from 1"));
}

TEST_CASE("A kernel's host function is disposed of, and may then call the driver") {
  start();
  std::shared_ptr<void> buffer(host_of(allocate(4)),
                               [](void* data) { cuMemFree(address_of(data)); });
  sim::define_kernel("small", [kept = std::move(buffer)](const sim::Launch&) {});
  CHECK(sim::count_calls("cuMemFree") == 0);
  define_kernels();
  CHECK(sim::count_calls("cuMemFree") == 1);
}

TEST_CASE("A fault fails the call that it names, and that call does nothing") {
  start();
  sim::fail(" CUMEMALLOC_v2", CUDA_ERROR_UNKNOWN, 2);
  OK(try_allocation());
  OK(cuCtxSynchronize());
  GIVES(UNKNOWN, try_allocation());
  OK(try_allocation());
  CHECK(sim::count_calls("cuMemAlloc") == 3);
  CHECK(sim::leaks().size() == 3);

  const std::size_t calls = sim::count_calls();
  sim::fail_call(2, CUDA_ERROR_TIMEOUT);
  OK(try_allocation());
  get(cuDriverGetVersion);
  GIVES(TIMEOUT, cuCtxSynchronize());
  CHECK(sim::count_calls() == calls + 2);

  sim::fail_always("cuMemAlloc", CUDA_ERROR_OUT_OF_MEMORY);
  for (int i = 0; i < 3; ++i) GIVES(OUT_OF_MEMORY, try_allocation());
  sim::clear_faults();
  OK(try_allocation());
  CHECK_THAT(sim::take_findings(), IsEmpty());
}

TEST_CASE("Memory runs out at the limit, and pools give theirs up first") {
  start();
  void* pinned = nullptr;
  CUdeviceptr data = 0;
  GIVES(OUT_OF_MEMORY, cuMemAllocHost(&pinned, std::size_t{1} << 50));
  GIVES(OUT_OF_MEMORY, cuMemAllocManaged(&data, SIZE_MAX, CU_MEM_ATTACH_GLOBAL));
  OK(try_allocation(5000));
  sim::limit_memory(1000);
  data = get(cuMemAllocAsync, 600, nullptr);
  CHECK(get(cuMemGetInfo, nullptr) == 400);
  GIVES(OUT_OF_MEMORY, try_allocation(401));
  GIVES(OUT_OF_MEMORY, cuMemAllocHost(&pinned, 401));
  OK(cuMemFreeAsync(data, nullptr));
  CHECK(get(cuMemGetInfo, nullptr) == 400);
  OK(try_allocation(1000));
  CUmodule module = nullptr;
  GIVES(OUT_OF_MEMORY, cuModuleLoadData(&module, ptx));
  CHECK(sim::leaks().size() == 3);
}

TEST_CASE("A sticky error stays with its device, and what it keeps from being freed is no leak") {
  start(2);
  const CUdeviceptr data = allocate(64);
  SECTION("raised at once") { sim::raise_sticky(CUDA_ERROR_ASSERT); }
  SECTION("raised by a call") {
    sim::fail({"cuCtxSynchronize", 1, 1, CUDA_ERROR_ASSERT, 1});
    GIVES(ASSERT, cuCtxSynchronize());
  }
  sim::raise_sticky(CUDA_ERROR_ILLEGAL_ADDRESS);
  GIVES(ASSERT, try_allocation());
  GIVES(ASSERT, cuMemFree(data));
  OK(cuDevicePrimaryCtxRelease(0));
  CHECK_THAT(sim::take_findings(), IsEmpty());
  enter(1);
  OK(try_allocation());
}

TEST_CASE("Failing each call in turn finds the path that leaks") {
  start();
  const std::size_t room = get(cuMemGetInfo, nullptr);
  int runs = 0;
  const sim::Sweep sweep = sim::fail_each_call([&] {
    ++runs;
    CUdeviceptr data = 0;
    CUstream stream = nullptr;
    if (cuMemAlloc(&data, 64) != CUDA_SUCCESS) throw std::bad_alloc();
    if (cuStreamCreate(&stream, 0) != CUDA_SUCCESS) return;
    cuStreamDestroy(stream);
    cuMemFree(data);
  });
  CHECK(sweep.failed_calls == 4);
  CHECK(runs == 5);
  expect_finding(Kind::leak, "cuMemAlloc", "Call 2, cuStreamCreate, had failed.", sweep.findings);
  CHECK(get(cuMemGetInfo, nullptr) == room);
  CHECK_THROWS_WITH(sim::fail_each_call([] { sim::reset(); }),
                    ContainsSubstring("cannot be reset"));
}

TEST_CASE("Failing each call in turn finds a retain without a release, and restores the stack") {
  sim::start();
  const sim::Sweep sweep = sim::fail_each_call([] {
    CUcontext context = nullptr;
    if (cuDevicePrimaryCtxRetain(&context, 0) != CUDA_SUCCESS) return;
    if (cuCtxPushCurrent(context) != CUDA_SUCCESS) return;
    cuCtxPopCurrent(nullptr);
    cuDevicePrimaryCtxRelease(0);
  });
  expect_finding(Kind::leak, "cuDevicePrimaryCtxRetain", "cuCtxPushCurrent", sweep.findings);
  CHECK(get(cuCtxGetCurrent) == nullptr);
  CHECK_THAT(sim::leaks(), IsEmpty());
}

TEST_CASE("Failing each call in turn leaves alone what the code only looks up") {
  start();
  CUmodule module = get(cuModuleLoadData, "\177ELF");
  CUfunction function = nullptr;
  CUmemoryPool pool = nullptr;
  const sim::Sweep sweep = sim::fail_each_call([&] {
    cuDeviceGetDefaultMemPool(&pool, 0);
    if (cuModuleGetFunction(&function, module, "small") == CUDA_SUCCESS) launch(function);
  });
  CHECK_THAT(sweep.findings, IsEmpty());
  OK(launch(function));
  OK(cuMemPoolTrimTo(pool, 0));
}
