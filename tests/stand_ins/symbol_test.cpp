// cudaload_symbol, as a loader that has no header of NVIDIA's uses it.
#include "loader/fake_driver.hpp"
#include "stand_ins/support.hpp"

using test::says;

TEST_CASE("cudaload_symbol gives the function of exactly that name, from any of the libraries") {
  const test::TemporaryFolder folder;
  const std::string nvrtc = test::install_nvrtc(folder.path(), 12020);
  if (!test::on_fake("recording_driver", {{"CUDALOAD_NVML", test::fake("nvml_450.80.02")},
                                          {"CUDALOAD_NVRTC", nvrtc},
                                          {"CUDALOAD_HIDE", "cuMemFree"}}))
    return;
  void* driver = test::open_library(test::fake("recording_driver"));
  for (const char* symbol : {"cuMemAlloc", "cuMemAlloc_v2", "cuLaunchKernel_ptsz"})
    CHECK(cudaload_symbol(symbol) == test::find_symbol(driver, symbol));
  int major = 0;
  int minor = 0;
  CHECK(reinterpret_cast<int (*)(int*, int*)>(cudaload_symbol("nvrtcVersion"))(&major, &minor) ==
        0);
  CHECK((major == 12 && minor == 2));
  CHECK(cudaload_symbol("nvmlDeviceGetComputeRunningProcesses_v3") != nullptr);

  CHECK(cudaload_symbol("cuMemFree_v2") == nullptr);
  CHECK_THAT(cudaload_explain(-1), says("hidden"));
  CHECK(cudaload_symbol("nvrtcGetPCHHeapSize") == nullptr);
  CHECK_THAT(cudaload_explain(-1), says("needs NVRTC 12.8") && says("is NVRTC 12.2"));
  for (const char* other :
       {"cumemalloc", " cuInit", "cuInit_v1", "", "malloc", static_cast<const char*>(nullptr)}) {
    CHECK(cudaload_symbol(other) == nullptr);
    CHECK_THAT(cudaload_explain(-1), says("not the exact name"));
  }
}

TEST_CASE("cudaload_symbol gives null where the library is absent, and says why") {
  if (!test::isolated(test::without_any)) return;
  for (const char* symbol : {"cuInit", "cuvidCreateDecoder", "nvmlErrorString", "nvrtcVersion",
                             "__nvJitLinkCreate_12_8"}) {
    CHECK(cudaload_symbol(symbol) == nullptr);
    CHECK_THAT(cudaload_explain(-1), says("is \"none\""));
  }
}
