#include <algorithm>
#include <atomic>
#include <cudaload/cudaload.hpp>
#include <cudaload/table.hpp>
#include <thread>

#include "loader/fake_driver.hpp"
#include "loader/per_thread.hpp"

using cudaload::Options;
using cudaload::Reason;
using cudaload::State;
using test::says;

extern "C" int use_c_api(const char* driver, int* version);

namespace {

cudaload::Status init_with(const std::string& driver) {
  Options options;
  options.driver = driver.c_str();
  return cudaload::init(CUDA_VERSION, options);
}

cudaload::Status demanding(const char* required, int minimum = 0) {
  Options options;
  options.required = required;
  options.minimum_driver_version = minimum;
  return cudaload::init(CUDA_VERSION, options);
}

std::string meaning(const cudaload::Status& status, std::string_view name) {
  return status.entry_point(name).symbol;
}

void collect(const char* line, void* lines) {
  static_cast<std::vector<std::string>*>(lines)->emplace_back(line);
}

}  // namespace

TEST_CASE("init reports the driver and calls cuInit; load and a plain call do not call it") {
  if (!test::on_fake("small_driver")) return;
  int count = 0;
  CHECK(cuDeviceGetCount(&count) == CUDA_ERROR_NOT_INITIALIZED);
  CHECK(cudaload::load());
  CHECK(cuDeviceGetCount(&count) == CUDA_ERROR_NOT_INITIALIZED);

  const auto cuda = cudaload::init(CUDA_VERSION);
  CHECK(cuda.usable());
  CHECK(cuda.reason() == Reason::ok);
  CHECK(cuda.driver_path() == test::fake("small_driver"));
  CHECK(cuda.driver_version() == 13000);
  CHECK_FALSE(cuda.simulated());
  CHECK_THAT(cuda.message(), says("small_driver") && says("13.0"));
  CHECK(cuDeviceGetCount(&count) == CUDA_SUCCESS);
  CHECK(cudaload::init(CUDA_VERSION).get() == cuda.get());
}

TEST_CASE("The C API and the table work from C") {
  if (!test::isolated()) return;
  int version = 0;
  CHECK(use_c_api(test::fake("recording_driver").c_str(), &version) == CUDA_SUCCESS);
  CHECK(version == CUDALOAD_CATALOG_VERSION);

  cudaload_entry_point entry{};
  CHECK(cudaload_has(nullptr, "cuInit") == 0);
  CHECK(cudaload_has(cudaload_load(0, nullptr), nullptr) == 0);
  CHECK(cudaload_entry_point_at(nullptr, cudaload_entry_point_count(nullptr), &entry) == 0);
  CHECK(cudaload_reason_name(CUDALOAD_REASON_NO_DRIVER) == std::string("no_driver"));
}

TEST_CASE("Calls through the stock cuda.h keep floats and structs, by name and by address") {
  if (!test::on_fake("recording_driver")) return;
  test::Recorder driver;
  CUipcMemHandle handle{};
  std::fill(std::begin(handle.reserved), std::end(handle.reserved), 'h');
  CUdeviceptr pointer = 0;
  cuIpcOpenMemHandle(&pointer, handle, 1);
  driver.expect("cuIpcOpenMemHandle_v2", &pointer, handle, 1U);

  cudaload::table().cuTexRefSetMipmapLevelClamp(nullptr, 0.5F, -2.0F);
  driver.expect("cuTexRefSetMipmapLevelClamp", nullptr, 0.5F, -2.0F);

  CUresult (*volatile address)(CUdeviceptr*, std::size_t) = &cuMemAlloc;
  address(&pointer, std::size_t{1} << 40U);
  driver.expect("cuMemAlloc_v2", &pointer, std::size_t{1} << 40U);
}

TEST_CASE("Two source files each reach the variant for their own default stream") {
  if (!test::on_fake("recording_driver")) return;
  test::Recorder driver;
  cuStreamSynchronize(nullptr);
  driver.expect("cuStreamSynchronize", CUstream{});
  per_thread::synchronize();
  driver.expect("cuStreamSynchronize_ptsz", CUstream{});
  per_thread::copy_through_table();
  driver.expect("cuMemcpyDtoD_v2_ptds", CUdeviceptr{1}, CUdeviceptr{2}, std::size_t{3});

  CHECK(meaning(cudaload::load(), "cuMemcpyHtoD") == "cuMemcpyHtoD_v2");
  CHECK(meaning(per_thread::load(), "cuMemcpyHtoD") == "cuMemcpyHtoD_v2_ptds");
}

TEST_CASE("Each status keeps its own meaning of a base name") {
  if (!test::on_fake("recording_driver")) return;
  const auto old = cudaload::load(11080);
  const auto recent = cudaload::load(13000);
  CHECK(meaning(old, "cuCtxCreate") == "cuCtxCreate_v2");
  CHECK(meaning(recent, "cuCtxCreate") == "cuCtxCreate_v4");
  CHECK(meaning(old, "cuCtxCreate_v4") == "cuCtxCreate_v4");
  CHECK(meaning(recent, "cuCtxCreate_v1") == "cuCtxCreate");
  CHECK(meaning(recent, " CUCTXCREATE\t") == "cuCtxCreate_v4");
  for (const char* unknown : {"", "cu", "cuCtxCreate_v9", "cuCtxCreate_v2_v1", "_v1", "malloc"}) {
    CHECK_FALSE(recent.has(unknown));
    CHECK(meaning(recent, unknown).empty());
  }
}

TEST_CASE("A driver with gaps lacks only those, and the 32-bit variant never stands in") {
  if (!test::on_fake("small_driver")) return;
  const auto cuda = cudaload::init();
  CHECK(cuda);
  CHECK(cuda.has("cuMemAlloc_v1"));
  CHECK_FALSE(cuda.has("cuMemAlloc"));
  CUdeviceptr pointer = 0;
  CHECK(cuMemAlloc(&pointer, 1) == CUDA_ERROR_NOT_SUPPORTED);
  CHECK_THAT(cudaload_explain(CUDA_ERROR_NOT_SUPPORTED), says("cuMemAlloc_v2 is not exported"));
  CHECK(cudaload_explain(CUDA_ERROR_NOT_SUPPORTED) == nullptr);

  std::vector<std::string> native;
  for (const auto& entry : cuda.entry_points()) {
    if (entry.state == State::native) native.emplace_back(entry.symbol);
  }
  CHECK(native ==
        std::vector<std::string>{"cuDeviceGetCount", "cuDriverGetVersion", "cuInit", "cuMemAlloc"});

  // It has no cuGetProcAddress of its own.
  void* function = nullptr;
  CHECK(cuda.entry_point("cuGetProcAddress").state == State::adapted);
  CHECK(cuGetProcAddress("cuDeviceGetCount", &function, 12000, 0, nullptr) == CUDA_SUCCESS);
  CHECK(function == test::find_symbol(test::open_library(cuda.driver_path()), "cuDeviceGetCount"));
}

TEST_CASE("An older driver is an error only for a caller that demands more") {
  if (!test::on_fake("small_driver")) return;
  const auto too_old = demanding(nullptr, 13010);
  CHECK(too_old.reason() == Reason::driver_too_old);
  CHECK_THAT(too_old.message(), says("13.1") && says("13.0"));
  CHECK(too_old.has("cuInit"));

  const auto lacking = demanding("cuInit, cuMemAlloc cuMulticastBindAddr_v2,");
  CHECK(lacking.reason() == Reason::missing_entry_point);
  CHECK_THAT(lacking.message(), says("cuMemAlloc_v2") && says("needs CUDA 13.1"));

  CHECK(cudaload::init(99000));
  CHECK(demanding("cuinit;cuDeviceGetCount", 13000));
}

TEST_CASE("Senseless arguments are named, and load nothing") {
  if (!test::on_fake("small_driver")) return;
  CHECK(cudaload::init(12).reason() == Reason::bad_argument);
  CHECK_THAT(cudaload::init(-5).message(), says("-5") && says("12020"));
  CHECK_THAT(demanding(nullptr, 122).message(), says("minimum") && says("122"));
  CHECK_THAT(demanding("cuInit,cuMemAloc").message(), says("\"cuMemAloc\""));
  CHECK_THAT(demanding(std::string(70000, ',').c_str()).message(), says("longer than"));
  CHECK_FALSE(cudaload::init(12).has("cuInit"));
  CHECK_FALSE(test::is_loaded(test::fake("small_driver")));
}

TEST_CASE("An explicit driver that fails is never replaced by another unasked") {
  if (!test::on_fake("small_driver")) return;
  const auto failed = init_with(test::fake("absent"));
  CHECK(failed.reason() == Reason::no_driver);
  CHECK_THAT(failed.message(), says("\"driver\"") && says("absent") && says("does not exist"));
  CHECK(cuInit(0) == CUDA_ERROR_NO_DEVICE);
  CHECK(cudaload_explain(CUDA_ERROR_NO_DEVICE) == std::string(failed.message()));

  const cudaload::Table& earlier_table = cudaload::table();
  CHECK(cudaload::init());
  CHECK(cuInit(0) == CUDA_SUCCESS);
  CHECK(earlier_table.cuInit(0) == CUDA_SUCCESS);
}

TEST_CASE("Asking for another driver once one is loaded is an error, and the first stays") {
  if (!test::isolated()) return;
  const std::filesystem::path first = test::fake("small_driver");
  CHECK(init_with(first.string()));
  CHECK(init_with((first.parent_path() / "." / first.filename()).string()));
  for (const std::string& other :
       {test::fake("recording_driver"), std::string("none"), std::string("sim")}) {
    const auto refused = init_with(other);
    CHECK(refused.reason() == Reason::driver_conflict);
    CHECK_THAT(refused.message(), says("small_driver") && says("already loaded"));
  }
  CHECK(cudaload::init().driver_version() == 13000);
}

TEST_CASE("A program that asks for no driver keeps its libraries from loading one") {
  if (!test::on_fake("small_driver")) return;
  CHECK_THAT(init_with(" None ").message(), says("\"none\""));
  CHECK(cudaload::init().reason() == Reason::no_driver);
  CHECK_FALSE(cudaload::probe());
  CHECK_FALSE(test::is_loaded(test::fake("small_driver")));
}

TEST_CASE("A failed cuInit gives the same answer each time") {
  for (const char* later : {"100", "3", "0"}) {
    if (!test::on_fake("small_driver", {{"CUDA_VISIBLE_DEVICES", "-1"},
                                        {"FAKE_INIT_RESULT", "100"},
                                        {"FAKE_LATER_INIT_RESULT", later},
                                        {"FAKE_DEVICES", "0"}})) {
      continue;
    }
    const auto first = cudaload::init();
    CHECK(first.reason() == Reason::no_device);
    CHECK(first.init_result() == CUDA_ERROR_NO_DEVICE);
    CHECK_THAT(first.message(), says("CUDA_VISIBLE_DEVICES is \"-1\""));
    CHECK(cudaload_explain(CUDA_ERROR_NOT_INITIALIZED) == std::string(first.message()));
    CHECK(cudaload::init().message() == std::string(first.message()));
  }
}

TEST_CASE("A callback gets the log, names a missing entry point once, and can be removed") {
  if (!test::on_fake("small_driver", {{"FAKE_INIT_RESULT", "4242"}})) return;
  std::vector<std::string> lines;
  cudaload::set_log(collect, &lines);
  for (int i = 0; i < 3; ++i) {
    CHECK(static_cast<int>(cuInit(0)) == 4242);
    cuCtxSynchronize();
  }
  REQUIRE(lines.size() == 3);
  CHECK_THAT(lines[0], says("Using") && says("small_driver"));
  CHECK_THAT(lines[1], says("cuInit gave 4242"));
  CHECK_THAT(lines[2], says("cuCtxSynchronize"));

  cudaload::set_log(nullptr);
  cuStreamQuery(nullptr);
  CHECK(lines.size() == 3);
}

TEST_CASE("Removing a callback waits for it, and a callback may remove itself") {
  if (!test::on_fake("small_driver")) return;
  static std::atomic<int> stage{0};
  cudaload::set_log([](const char*, void*) {
    stage = 1;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    stage = 2;
  });
  std::thread loader([] { cudaload::load(); });
  while (stage == 0) std::this_thread::yield();
  cudaload::set_log([](const char*, void*) {
    cudaload::set_log(nullptr);
    cuCtxSynchronize();
    ++stage;
  });
  CHECK(stage == 2);
  loader.join();
  cuStreamQuery(nullptr);
  cuEventQuery(nullptr);
  CHECK(stage == 3);
}
