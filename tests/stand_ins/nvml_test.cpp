// NVML's adapters, its diagnoses, and how it follows the driver.
#include <cuda.h>

#include "catalogs/nvml_types.hpp"
#include "loader/info.hpp"
#include "stand_ins/declarations.hpp"
#include "stand_ins/support.hpp"

using test::says;

extern "C" {
int cudaload_nvml_device(int cuda_device, Ptr* device);
int cudaload_cuda_device(Ptr device, int* cuda_device);
}

namespace {

bool on_nvml(const std::string& release, test::Environment environment = {}) {
  environment["CUDALOAD_NVML"] = test::fake("nvml_" + release);
  return test::isolated(environment);
}

const cudaload_status& init_nvml(const char* driver = nullptr) {
  cudaload_options options{};
  options.library = CUDALOAD_LIBRARY_NVML;
  options.driver = driver;
  return *cudaload_init(0, &options);
}

cudaload_state state_of(std::string_view name) {
  return cudaload_state_of(&test::load(CUDALOAD_LIBRARY_NVML), name.data(), name.size());
}

void check_list(I32 (*list)(Ptr, Ptr, Ptr), bool has_instances) {
  U32 count = 0;
  CHECK(list(nullptr, &count, nullptr) == NVML_ERROR_INSUFFICIENT_SIZE);
  CHECK(count == 3);
  std::array<nvml::Process, 4> processes{};
  processes.fill({7, 7, 7, 7});
  count = 2;
  CHECK(list(nullptr, &count, processes.data()) == NVML_ERROR_INSUFFICIENT_SIZE);
  CHECK((count == 3 && processes[0].pid == 7));
  REQUIRE(list(nullptr, &count, processes.data()) == NVML_SUCCESS);
  for (U32 i = 0; i < 3; ++i) {
    CHECK(processes[i].pid == 100 + i);
    CHECK(processes[i].bytes == 200 + i);
    CHECK(processes[i].gpu_instance == (has_instances ? 300 + i : 0xffffffff));
  }
  CHECK(processes[3].pid == 7);
}

}  // namespace

TEST_CASE("Every release lists processes with the right ids, and writes nothing past the list") {
  for (const std::string release : {"450.80.02", "470.57.02", "535.54.03", "535.104.05", "535"}) {
    if (!on_nvml(release)) continue;
    CAPTURE(release);
    for (const auto list :
         {nvmlDeviceGetComputeRunningProcesses_v3, nvmlDeviceGetComputeRunningProcesses_v2,
          nvmlDeviceGetGraphicsRunningProcesses_v3, nvmlDeviceGetGraphicsRunningProcesses_v2,
          nvmlDeviceGetMPSComputeRunningProcesses_v3, nvmlDeviceGetMPSComputeRunningProcesses_v2})
      check_list(list, release != "450.80.02");
    CHECK(state_of("nvmlDeviceGetComputeRunningProcesses") ==
          (release == "535.104.05" ? CUDALOAD_STATE_NATIVE : CUDALOAD_STATE_ADAPTED));
  }
}

TEST_CASE("Newer NVML functions are served by older ones that do the same") {
  if (!on_nvml("450.80.02")) return;
  nvml::Memory memory{nvml::version_of<nvml::Memory>(2), 0, 9, 0, 0};
  CHECK(nvmlDeviceGetMemoryInfo_v2(nullptr, &memory) == NVML_SUCCESS);
  CHECK((memory.total == 1000 && memory.reserved == 0 && memory.free == 700 && memory.used == 300));
  memory.version = 1;
  CHECK(nvmlDeviceGetMemoryInfo_v2(nullptr, &memory) == NVML_ERROR_ARGUMENT_VERSION_MISMATCH);
  CHECK(nvmlDeviceGetMemoryInfo_v2(nullptr, nullptr) == NVML_ERROR_INVALID_ARGUMENT);

  nvml::Temperature temperature{nvml::version_of<nvml::Temperature>(1), 1, 0};
  CHECK(nvmlDeviceGetTemperatureV(nullptr, &temperature) == NVML_SUCCESS);
  CHECK(temperature.degrees == 41);
  U64 reasons = 0;
  CHECK(nvmlDeviceGetCurrentClocksEventReasons(nullptr, &reasons) == NVML_SUCCESS);
  CHECK(reasons == 5);

  nvml::UuidQuery query{nvml::version_of<nvml::UuidQuery>(1),
                        nvml::UuidQuery::as_bytes,
                        {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
  Ptr device = nullptr;
  CHECK(nvmlDeviceGetHandleByUUIDV(&query, &device) == NVML_SUCCESS);
  query.type = nvml::UuidQuery::as_text;
  CHECK(nvmlDeviceGetHandleByUUIDV(&query, &device) == NVML_ERROR_NOT_FOUND);
  query.value.fill('x');
  CHECK(nvmlDeviceGetHandleByUUIDV(&query, &device) == NVML_ERROR_INVALID_ARGUMENT);
}

TEST_CASE("An NVML function that is missing or hidden gives NVML's own error, and says which") {
  if (!on_nvml("535.104.05", {{"CUDALOAD_HIDE",
                               "nvmlDeviceGetMemoryInfo nvmlDeviceGetComputeRunningProcesses_v3"}}))
    return;
  CHECK(nvmlDeviceGetPdi(nullptr, nullptr) == NVML_ERROR_FUNCTION_NOT_FOUND);
  CHECK_THAT(cudaload_explain(NVML_ERROR_FUNCTION_NOT_FOUND),
             says("nvmlDeviceGetPdi came with CUDA 13.0"));
  CHECK(nvmlDeviceGetMemoryInfo_v2(nullptr, nullptr) == NVML_ERROR_FUNCTION_NOT_FOUND);
  CHECK_THAT(cudaload_explain(NVML_ERROR_FUNCTION_NOT_FOUND), says("CUDALOAD_HIDE"));
  CHECK(state_of("nvmlDeviceGetComputeRunningProcesses_v3") == CUDALOAD_STATE_ADAPTED);
  CHECK(state_of(" NVMLINIT ") == CUDALOAD_STATE_NATIVE);
  CHECK(cudaload_entry_point_count(&test::load(CUDALOAD_LIBRARY_NVML)) > 400);
}

TEST_CASE("NVML's calls of its own functions do not come back through the stand-in") {
  if (on_nvml("535.104.05", {{"CUDALOAD_HIDE", "nvmlInitWithFlags"}})) {
    CHECK(nvmlInit_v2() == NVML_SUCCESS);
    CHECK(nvmlInitWithFlags(0) == NVML_ERROR_FUNCTION_NOT_FOUND);
  }
}

TEST_CASE("NVML loads and starts without the driver, and a failed start is explained") {
  if (on_nvml("535.104.05", {{"CUDALOAD_DRIVER", test::fake("small_driver")}})) {
    CHECK(init_nvml().usable != 0);
    CHECK(init_nvml().driver_release == std::string("535.104.05"));
    CHECK_FALSE(test::is_loaded(test::fake("small_driver")));
  }
  if (on_nvml("535.104.05", {{"FAKE_NVML_INIT", "18"}})) {
    CHECK(nvmlInit_v2() == NVML_ERROR_LIB_RM_VERSION_MISMATCH);
    CHECK_THAT(cudaload_explain(18),
               says("kernel module") && says("NVML_ERROR_LIB_RM_VERSION_MISMATCH"));
    CHECK(init_nvml().reason == CUDALOAD_REASON_VERSION_MISMATCH);
    CHECK(init_nvml().init_result == 18);
  }
}

TEST_CASE("NVML is taken from beside a driver that was named, and is absent with none") {
  const test::TemporaryFolder folder;
  test::copy_fake("small_driver", folder / test::file_name("libcuda.so.1", "nvcuda.dll"));
  test::copy_fake("nvml_470.57.02", folder / test::file_name("libnvidia-ml.so.1", "nvml.dll"));
  if (test::isolated({{"CUDALOAD_DRIVER", folder.path()}}))
    CHECK(init_nvml().driver_release == std::string("470.57.02"));
  if (test::isolated({{"CUDALOAD_DRIVER", "none"}})) {
    CHECK(nvmlInit_v2() == NVML_ERROR_LIBRARY_NOT_FOUND);
    CHECK_THAT(init_nvml().message, says("CUDALOAD_DRIVER is \"none\""));
    // A driver that is chosen later brings its NVML, for plain calls too.
    cudaload_options options{};
    const std::string path = folder.path();
    options.driver = path.c_str();
    REQUIRE(cudaload_load(0, &options)->usable != 0);
    CHECK(nvmlInit_v2() == NVML_SUCCESS);
  }
}

TEST_CASE("With the simulated driver, NVML has the simulated devices and never a real one") {
  const std::string simulator = (std::filesystem::path(test::shared_library()).parent_path() /
                                 test::file_name("libcudaload_sim.so.1", "cudaload_sim.dll"))
                                    .string();
  for (const std::string& driver : {std::string("sim"), simulator}) {
    if (!on_nvml("535.104.05", {{"CUDALOAD_DRIVER", driver}, {"CUDALOAD_SIM_DEVICES", "2"}}))
      continue;
    U32 count = 0;
    CHECK(nvmlDeviceGetCount_v2(&count) == NVML_ERROR_UNINITIALIZED);
    REQUIRE(nvmlInit_v2() == NVML_SUCCESS);
    CHECK(test::load(CUDALOAD_LIBRARY_NVML).simulated != 0);
    CHECK((nvmlDeviceGetCount_v2(&count) == NVML_SUCCESS && count == 2));
    Ptr device = nullptr;
    CHECK(nvmlDeviceGetHandleByIndex_v2(2, &device) == NVML_ERROR_INVALID_ARGUMENT);
    CHECK(cudaload_nvml_device(1, &device) == NVML_ERROR_UNINITIALIZED);

    REQUIRE(cuInit(0) == CUDA_SUCCESS);
    REQUIRE(cudaload_nvml_device(1, &device) == NVML_SUCCESS);
    CHECK(cudaload_nvml_device(2, &device) == NVML_ERROR_NOT_FOUND);
    int ordinal = -1;
    CHECK((cudaload_cuda_device(device, &ordinal) == NVML_SUCCESS && ordinal == 1));
    CHECK((nvmlDeviceGetIndex(device, &count) == NVML_SUCCESS && count == 1));

    std::array<char, 96> ours{};
    std::array<char, 96> drivers{};
    CHECK(nvmlDeviceGetName(device, ours.data(), 4) == NVML_ERROR_INSUFFICIENT_SIZE);
    CHECK(nvmlDeviceGetName(device, ours.data(), 96) == NVML_SUCCESS);
    CHECK(cuDeviceGetName(drivers.data(), 96, 1) == CUDA_SUCCESS);
    CHECK(ours == drivers);
    nvml::Pci pci{};
    CHECK(nvmlDeviceGetPciInfo_v3(device, &pci) == NVML_SUCCESS);
    CHECK(cuDeviceGetPCIBusId(drivers.data(), 96, 1) == CUDA_SUCCESS);
    CHECK(std::string(pci.short_id.data()) == drivers.data());
    nvml::Pci older{};
    CHECK(nvmlDeviceGetPciInfo(device, &older) == NVML_SUCCESS);
    CHECK((older.bus == pci.bus && older.id[0] == '\0'));
    Ptr found = nullptr;
    CHECK((nvmlDeviceGetHandleByPciBusId_v2(pci.id.data(), &found) == NVML_SUCCESS &&
           found == device));

    CUcontext context = nullptr;
    CUdeviceptr memory = 0;
    std::size_t free = 0;
    std::size_t total = 0;
    REQUIRE((cuDevicePrimaryCtxRetain(&context, 1) == CUDA_SUCCESS &&
             cuCtxSetCurrent(context) == CUDA_SUCCESS));
    REQUIRE((cuMemAlloc(&memory, 1 << 20) == CUDA_SUCCESS &&
             cuMemGetInfo(&free, &total) == CUDA_SUCCESS));
    nvml::Memory seen{nvml::version_of<nvml::Memory>(2), 0, 0, 0, 0};
    CHECK(nvmlDeviceGetMemoryInfo_v2(device, &seen) == NVML_SUCCESS);
    CHECK((seen.total == total && seen.free == free && seen.used >= 1 << 20));
    CHECK(nvmlShutdown() == NVML_SUCCESS);
    CHECK(nvmlShutdown() == NVML_ERROR_UNINITIALIZED);
  }
}

TEST_CASE("The driver cannot be simulated once a real NVML is in use") {
  if (!on_nvml("535.104.05")) return;
  REQUIRE(nvmlInit_v2() == NVML_SUCCESS);
  cudaload_options options{};
  options.driver = "sim";
  CHECK(cudaload_init(0, &options)->reason == CUDALOAD_REASON_DRIVER_CONFLICT);
  CHECK_THAT(cudaload_init(0, &options)->message, says("nvml_535.104.05") && says("real GPUs"));
}

TEST_CASE("The tool has a section for each of the three libraries") {
  const test::TemporaryFolder folder;
  const test::Environment environment = {
      {"CUDALOAD_DRIVER", "none"},
      {"CUDALOAD_NVML", test::fake("nvml_470.57.02")},
      {"CUDALOAD_NVRTC", test::install_nvrtc(folder.path(), 12080)},
      {"CUDALOAD_NVJITLINK", "none"}};
  const auto libraries = test::info(environment)["libraries"];
  CHECK(libraries["nvml"]["driver"]["release"] == "470.57.02");
  CHECK(libraries["nvrtc"]["driver"]["library_version"] == 12080);
  CHECK(libraries["nvrtc"]["entry_point_counts"]["native"] == 2);
  CHECK(libraries["nvjitlink"]["reason"] == "no_library");
  CHECK_THAT(test::run(test::program("cudaload-info"), {}, environment).out,
             says("for NVRTC 12.8") && says("nvml_470") && says("No nvJitLink is loaded"));
}
