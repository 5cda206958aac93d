// cudaload_explain speaks of the last call, and of no other.
#include <cudaload/cudaload.hpp>
#include <cudaload/table.hpp>
#include <thread>

#include "loader/fake_driver.hpp"
#include "loader/table_members.hpp"

using test::says;

namespace {

constexpr CUresult refused = CUDA_ERROR_NOT_SUPPORTED;

std::string explained(CUresult result) {
  const char* text = cudaload_explain(result);
  return text != nullptr ? text : "";
}

// Two GPUs, an sm_80 and an sm_90. The second is current, and in the given compute mode. Any other
// call fails with `result`.
auto two_gpus(CUresult result, int mode = CU_COMPUTEMODE_DEFAULT) {
  return [result, mode](const fake::Call& call) -> int {
    const auto give = [&call](int value) {
      *call.get<int*>(0) = value;
      return CUDA_SUCCESS;
    };
    if (call.symbol == "cuDeviceGetCount") return give(2);
    if (call.symbol == "cuDeviceGet") return give(call.get<int>(1));
    if (call.symbol == "cuCtxGetDevice") return give(1);
    if (call.symbol != "cuDeviceGetAttribute") return result;
    const int device = call.get<int>(2);
    const auto which = call.get<CUdevice_attribute>(1);
    if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) return give(device == 1 ? mode : 0);
    return give(which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 8 + device : 0);
  };
}

constexpr const char* newer_ptx =
    "// .version 1.0\r\n.version 99.1\r\n.target sm_120, debug\r\n.address_size 64\n";

}  // namespace

TEST_CASE("An ignored refusal is not taken for the diagnosis of a later call") {
  if (!test::on_fake("recording_driver", {{"CUDALOAD_HIDE", "cuProfilerStop, cuStreamQuery"}}))
    return;
  test::Recorder driver;
  driver.answer = [](const fake::Call&) { return refused; };
  const cudaload::Table& cu = cudaload::table();
  const std::vector<std::function<CUresult()>> hidden = {[] { return cuStreamQuery(nullptr); },
                                                         [&] { return cu.cuStreamQuery(nullptr); }};
  const std::vector<std::function<CUresult()>> native = {[] { return cuCtxSynchronize(); },
                                                         [&] { return cu.cuCtxSynchronize(); }};
  for (const auto& ignored : hidden) {
    for (const auto& later : native) {
      CHECK(ignored() == refused);
      CHECK(explained(later()).empty());
    }
    ignored();
    CHECK_THAT(explained(cu.cuProfilerStop()), says("cuProfilerStop") && !says("cuStreamQuery"));
  }
}

TEST_CASE("A refusal belongs to its thread, and calls go straight to the driver again later") {
  if (!test::on_fake("small_driver")) return;
  void* own =
      test::find_symbol(test::open_library(cudaload::init().driver_path()), "cuDeviceGetCount");
  const auto count_devices = [](int times) {
    for (int count = 0; times > 0; --times) cuDeviceGetCount(&count);
  };
  CHECK(test::from_table("cuDeviceGetCount") == own);
  CHECK(cuCtxSynchronize() == refused);
  std::string elsewhere = "unset";
  std::thread([&] {
    elsewhere = explained(refused);
    count_devices(1000);
  }).join();
  CHECK(elsewhere.empty());
  CHECK_THAT(explained(refused), says("cuCtxSynchronize"));

  CHECK(cuCtxSynchronize() == refused);
  std::thread(count_devices, 200000).join();
  CHECK(test::from_table("cuDeviceGetCount") == own);
  CHECK(explained(refused).empty());
  CHECK_THAT(explained(cuCtxSynchronize()), says("cuCtxSynchronize"));
  count_devices(2000);
  CHECK(test::from_table("cuDeviceGetCount") == own);
}

TEST_CASE("Putting a code into words keeps its diagnosis") {
  if (!test::on_fake("recording_driver", {{"CUDALOAD_HIDE", "cuCtxSynchronize"}})) return;
  const CUresult result = cuCtxSynchronize();
  const char* words = nullptr;
  cuGetErrorName(result, &words);
  cudaload::table().cuGetErrorString(result, &words);
  CHECK_THAT(explained(result), says("CUDALOAD_HIDE"));
}

TEST_CASE("A module that does not load is explained by what it holds, the GPU and the driver") {
  if (!test::on_fake("recording_driver", {{"CUDALOAD_MAX_VERSION", "12.2"}})) return;
  test::Recorder driver;
  CUmodule module = nullptr;
  driver.answer = two_gpus(CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
  CHECK_THAT(explained(cuModuleLoadData(&module, newer_ptx)),
             says("PTX ISA 99.1 for sm_120") && says("Update the driver") && says("sm_90"));

  driver.answer = two_gpus(CUDA_ERROR_NO_BINARY_FOR_GPU);
  const test::TemporaryFolder folder;
  test::write_file(folder / "module", newer_ptx);
  CHECK_THAT(explained(cuModuleLoad(&module, (folder / "module").c_str())),
             says("for sm_120") && says("which is sm_90") && !says("sm_80"));
  // With lazy loading, a later call fails in place of the load.
  cuModuleLoadData(&module, newer_ptx);
  CHECK_THAT(explained(cuCtxSynchronize()), says("Compile it for sm_90") && !says("sm_120"));

  driver.answer = two_gpus(CUDA_ERROR_JIT_COMPILER_NOT_FOUND);
  CHECK_THAT(explained(cuModuleLoadDataEx(&module, newer_ptx, 0, nullptr, nullptr)),
             says("PTX compiler") && says("recording_driver") && says("sm_90"));
}

TEST_CASE("A GPU that is taken is explained by its compute mode, if that shows anything") {
  if (!test::on_fake("recording_driver")) return;
  test::Recorder driver;
  const auto why = [&](int mode) {
    driver.answer = two_gpus(static_cast<CUresult>(46), mode);
    CUcontext context = nullptr;
    return explained(cuDevicePrimaryCtxRetain(&context, 1));
  };
  CHECK_THAT(why(CU_COMPUTEMODE_EXCLUSIVE_PROCESS), says("Device 1") && says("Exclusive_Process") &&
                                                        says("nvidia-smi") && !says("Device 0"));
  CHECK_THAT(why(CU_COMPUTEMODE_PROHIBITED), says("Prohibited"));
  CHECK(why(CU_COMPUTEMODE_DEFAULT).empty());
}

TEST_CASE("A program with a newer table gets errors from the members that the library lacks") {
  if (!test::on_fake("recording_driver")) return;
  struct Newer {
    cudaload::Table known;
    std::array<CUresult (*)(int, double), 300> added;
  };
  static std::string logged;
  REQUIRE(cudaload::load());
  cudaload::set_log([](const char* line, void*) { logged += line; });
  CHECK(cudaload_table_size() == sizeof(cudaload::Table));
  CHECK(cudaload::table().cuCtxSynchronize() == CUDA_SUCCESS);
  CHECK(logged.empty());

  const auto& newer = *reinterpret_cast<const Newer*>(cudaload_get_table_of_size(sizeof(Newer)));
  CHECK_THAT(logged, says("newer cudaload") && says("Update libcudaload"));
  CHECK(newer.known.cuCtxSynchronize() == CUDA_SUCCESS);
  for (const auto added : newer.added) CHECK_THAT(explained(added(1, 2.0)), says("newer cudaload"));
  CHECK(cudaload_get_table_of_size(SIZE_MAX) == nullptr);
  CHECK((cudaload_get_table)() == &newer.known);
}

TEST_CASE("Options that this library does not know are refused") {
  if (!test::on_fake("small_driver")) return;
  for (std::size_t word = 0; word < std::size(cudaload_options{}.reserved); ++word) {
    cudaload_options options{};
    options.reserved[word] = 1;
    CHECK(cudaload_init(0, &options)->reason == CUDALOAD_REASON_BAD_ARGUMENT);
    CHECK_THAT(cudaload_init(0, &options)->message, says("reserved") && says("update libcudaload"));
  }
  CHECK_FALSE(test::is_loaded(test::fake("small_driver")));
}
