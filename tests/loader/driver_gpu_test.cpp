// Finding and starting a real driver on a machine with a GPU.
#include "loader/fork.hpp"
#include "loader/info.hpp"
#include "support/gpu.hpp"

namespace fs = std::filesystem;
using test::says;

namespace {

std::string library_path() {
  const char* value = std::getenv("LD_LIBRARY_PATH");
  return value != nullptr ? value : "";
}

// Leaves CUDA untouched in this process.
void require_gpu_elsewhere() {
  if (!test::info({{"CUDA_VISIBLE_DEVICES", "0"}})["usable"]) SKIP("This test needs a GPU");
}

}  // namespace

TEST_CASE("With an older compat folder first, libcuda fails with 803 and cudaload runs", "[gpu]") {
  const auto cuda = test::require_gpu();
  const std::string compat = "/usr/local/cuda/compat";
  const test::Environment environment = {{"LD_LIBRARY_PATH", compat + ":" + library_path()},
                                         {"CUDA_CACHE_DISABLE", "1"}};
  const auto report = test::info(environment);
  if (report["tried"][0]["reason"] != "version_mismatch") SKIP(compat << " has no older driver");
  CHECK(report["driver"]["release"] == cuda.driver_release());

  const auto output = [&](const char* name) {
    return test::run(test::program(name), {}, environment).out;
  };
  CHECK_THAT(output("drop_in_on_libcuda"), says("CUDA error 803"));
  CHECK_THAT(output("drop_in"), says("5559680"));
  CHECK_THAT(output("with_cudart"), says("32896"));

  const auto forced = test::info({{"CUDALOAD_DRIVER", compat}});
  CHECK(forced["reason"] == "version_mismatch");
  CHECK_THAT(forced["message"], says(cuda.driver_release()) && says(" matches the module"));
}

TEST_CASE("A driver outside the search path compiles PTX, for cudart too", "[gpu]") {
  const fs::path installed = fs::path(test::require_gpu().driver_path()).parent_path();
  const test::TemporaryFolder folder;
  for (const auto& file : fs::directory_iterator(installed)) {
    const std::string name = file.path().filename().string();
    if (name.rfind("libcuda.so", 0) == 0 || name.rfind("libnvidia-", 0) == 0) {
      test::link_file(folder / ("driver/" + name), file.path());
    }
  }
  // An empty file ends the dynamic linker's search, as if the compiler were nowhere on the path.
  test::write_file(folder / "path/libnvidia-ptxjitcompiler.so.1", "");
  test::Environment environment = {{"LD_LIBRARY_PATH", folder / "path:" + library_path()},
                                   {"CUDALOAD_DRIVER", folder / "driver"},
                                   {"CUDA_CACHE_DISABLE", "1"}};
  CHECK_THAT(test::run(test::program("drop_in"), {}, environment).out, says("5559680"));
  CHECK_THAT(test::run(test::program("with_cudart"), {}, environment).out, says("32896"));
}

TEST_CASE("A child can use CUDA after probe or load, and is told why not after init", "[gpu]") {
  require_gpu_elsewhere();
  if (!test::isolated()) return;
  const auto child_works = [] {
    CUcontext context = nullptr;
    CUdeviceptr memory = 0;
    return cudaload::init() && cuDevicePrimaryCtxRetain(&context, 0) == CUDA_SUCCESS &&
           cuCtxSetCurrent(context) == CUDA_SUCCESS && cuMemAlloc(&memory, 4) == CUDA_SUCCESS;
  };
  CHECK(cudaload::probe().presence == cudaload::Presence::yes);
  CHECK(test::holds_in_child(child_works));
  CHECK(cudaload::load());
  CHECK(cudaload::probe().presence == cudaload::Presence::yes);
  CHECK(test::holds_in_child(child_works));
  CHECK(cudaload::init());
  CHECK(test::holds_in_child([] { return cudaload::init().reason() == cudaload::Reason::forked; }));
}

TEST_CASE("Hiding every device is named, by the probe too, each time", "[gpu]") {
  require_gpu_elsewhere();
  for (const std::string value : {"", "-1"}) {
    if (!test::isolated({{"CUDA_VISIBLE_DEVICES", value}})) continue;
    CHECK_FALSE(cudaload::probe());
    for (int time = 0; time < 3; ++time) {
      CHECK(cudaload::init().reason() == cudaload::Reason::no_device);
      CHECK_THAT(cudaload::init().message(), says("CUDA_VISIBLE_DEVICES is \"" + value + "\""));
    }
  }
}
