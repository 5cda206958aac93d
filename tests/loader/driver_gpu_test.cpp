// Finding and starting a real driver on a machine with a GPU.
#include <cstring>

#include "loader/companions.hpp"
#include "loader/fork.hpp"
#include "loader/info.hpp"
#include "support/build_facts.hpp"
#include "support/gpu.hpp"

namespace fs = std::filesystem;
using test::says;

namespace {

std::string library_path() {
  const char* value = std::getenv("LD_LIBRARY_PATH");
  return value != nullptr ? value : "";
}

std::vector<unsigned long> release_of(const fs::path& driver) {
  const std::string name = fs::canonical(driver).filename();
  std::istringstream parts(name.substr(std::min(name.size(), std::strlen("libcuda.so."))));
  std::vector<unsigned long> numbers;
  for (std::string part; std::getline(parts, part, '.');) numbers.push_back(std::stoul(part));
  return numbers;
}

// A folder with a driver that is older than the machine's, judged by the files' names alone.
std::string older_driver_folder() {
  const fs::path installed = test::run(test::program("can_open"), {"libcuda.so.1"}).out;
  for (const fs::path& folder :
       {fs::path("/usr/local/cuda/compat"),
        fs::path(test::downloads_folder) / "cuda-compat-impl-575.57.08/cuda-compat"}) {
    const fs::path file = folder / "libcuda.so.1";
    if (fs::exists(file) && fs::exists(installed) && release_of(file) < release_of(installed))
      return folder;
  }
  test::cannot_run("This test needs a compat folder with an older driver than the machine's");
}

}  // namespace

TEST_CASE("With an older compat folder first, libcuda fails with 803 and cudaload runs", "[gpu]") {
  const auto cuda = test::require_gpu();
  const std::string compat = older_driver_folder();
  const test::Environment environment = {{"LD_LIBRARY_PATH", compat + ":" + library_path()},
                                         {"CUDA_CACHE_DISABLE", "1"}};
  const auto report = test::info(environment);
  CHECK(report["tried"][0]["reason"] == "version_mismatch");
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

TEST_CASE("With a bundle's plain copy of an older driver first, the host's is used", "[gpu]") {
  const auto cuda = test::require_gpu();
  const test::TemporaryFolder bundle;
  fs::copy_file(older_driver_folder() + "/libcuda.so.1", bundle / "libcuda.so.1");
  const test::Environment environment = {{"LD_LIBRARY_PATH", bundle.path() + ":" + library_path()}};
  CHECK_THAT(test::run(test::program("drop_in_on_libcuda"), {}, environment).out,
             says("CUDA error 803"));
  CHECK_THAT(test::run(test::program("drop_in"), {}, environment).out, says("5559680"));
  CHECK_THAT(test::info({{"CUDALOAD_DRIVER", bundle.path()}})["message"],
             says(" is release ") && says(cuda.driver_release()));
}

TEST_CASE("The companions are the libraries that the machine's driver opens by name", "[gpu]") {
  test::check_companions(test::require_gpu().driver_path());
}

TEST_CASE("A module that does not suit the GPU or the driver is explained", "[gpu]") {
  const auto cuda = test::require_gpu();
  CUcontext context = nullptr;
  REQUIRE(cuDevicePrimaryCtxRetain(&context, 0) == CUDA_SUCCESS);
  REQUIRE(cuCtxSetCurrent(context) == CUDA_SUCCESS);
  const auto device = test::info({}, {"--no-codecs"})["devices"][0];
  const std::string own = "sm_" + device["compute_major"].dump() + device["compute_minor"].dump();
  CUmodule module = nullptr;
  REQUIRE(cuModuleLoadData(&module, ".version 99.0\n.target sm_75\n.address_size 64\n") ==
          CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
  CHECK_THAT(cudaload_explain(CUDA_ERROR_UNSUPPORTED_PTX_VERSION),
             says("PTX ISA 99.0") && says("CUDA " + std::to_string(cuda.driver_version() / 1000)) &&
                 says(own));

  const fs::path images = test::build_folder() / "images";
  if (!fs::exists(images) || own == "sm_75")
    test::cannot_run("This needs nvcc's code for another GPU");
  for (const char* name : {"sm_75.cubin", "sm_75.fatbin"}) {
    CAPTURE(name);
    CHECK(cuModuleLoadData(&module, test::read_file(images / name).data()) ==
          CUDA_ERROR_NO_BINARY_FOR_GPU);
    CHECK_THAT(cudaload_explain(CUDA_ERROR_NO_BINARY_FOR_GPU),
               says("code for sm_75") && says("which is " + own));
  }
}

TEST_CASE("A driver that cannot find its PTX compiler says which file it lacks", "[gpu]") {
  test::require_visible_gpu();
  const test::TemporaryFolder folder;
  test::write_file(folder / "libnvidia-ptxjitcompiler.so.1", "");
  const auto outcome = test::run(test::program("drop_in"), {},
                                 {{"LD_LIBRARY_PATH", folder.path() + ":" + library_path()},
                                  {"CUDA_CACHE_DISABLE", "1"},
                                  {"CUDALOAD_LOG", "1"}});
  CHECK_THAT(outcome.out, says("CUDA error 221"));
  CHECK_THAT(outcome.err,
             says("cannot load its PTX compiler, libnvidia-ptxjitcompiler.so.1 of release"));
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
  test::require_visible_gpu();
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
  test::require_gpu_hardware();
  for (const std::string value : {"", "-1"}) {
    if (!test::isolated({{"CUDA_VISIBLE_DEVICES", value}})) continue;
    CHECK_FALSE(cudaload::probe());
    for (int time = 0; time < 3; ++time) {
      CHECK(cudaload::init().reason() == cudaload::Reason::no_device);
      CHECK_THAT(cudaload::init().message(), says("CUDA_VISIBLE_DEVICES is \"" + value + "\""));
    }
  }
}
