// NVIDIA's own files, in the layouts that pip and conda give them.
#include "stand_ins/machine.hpp"

// After the catalog, whose names these would rename.
#include <nvml.h>

#include <cudaload/nvrtc.hpp>

#include "support/libraries.hpp"

using namespace cudaload;
using test::says;

namespace {

constexpr const char* kernel = "extern \"C\" __global__ void f(float* x) { x[0] = sinf(x[1]); }";

// Searches a machine with no toolkit of its own, and compiles with what that finds.
void check_found_and_compiles(const char* variable, int version) {
  const test::TemporaryFolder root;
  const std::string path = [&] {
    const locate::Found found = test::choose_nvrtc(root.path());
    REQUIRE(found.library);
    return found.attempts.back().file.path;
  }();
  CHECK_THAT(path, says(std::getenv(variable)));
  CHECK(test::load(CUDALOAD_LIBRARY_NVRTC, path).library_version == version);
  CHECK(nvrtc::compile_for(kernel, 80).image.substr(1, 3) == "ELF");
}

}  // namespace

TEST_CASE("NVRTC 11.8, 12.6 and 13.0 each compile a kernel from a virtual environment's wheel") {
  for (const auto& [name, version] :
       {std::pair("nvrtc-11.8", 11080), {"nvrtc-12.6", 12060}, {"nvrtc-13.0", 13000}}) {
    const test::TemporaryFolder venv;
    test::link_file(venv / "lib/python3.12/site-packages",
                    test::downloaded(std::string("wheels/") + name));
    if (test::isolated(test::only({{"VIRTUAL_ENV", venv.path()}})))
      check_found_and_compiles("VIRTUAL_ENV", version);
  }
}

TEST_CASE("NVRTC 11.8, 12.1 and 13.2 each compile a kernel from a conda environment") {
  // conda-forge has 11.8 only inside a package of 700 MB, so the wheel's files take its places.
  const test::TemporaryFolder eleven;
  const std::string files = test::wheel_libraries("nvrtc-11.8");
  test::link_file(eleven / "lib/libnvrtc.so.11.8.89", files + "/libnvrtc.so.11.2");
  test::link_file(eleven / "lib/libnvrtc.so.11.2", "libnvrtc.so.11.8.89");
  test::link_file(eleven / "lib/libnvrtc-builtins.so.11.8", files + "/libnvrtc-builtins.so.11.8");
  for (const auto& [prefix, version] : {std::pair(eleven.path(), 11080),
                                        {test::downloaded("cuda-nvrtc-12.1.105"), 12010},
                                        {test::downloaded("cuda-nvrtc-13.2.78"), 13020}}) {
    if (test::isolated(test::only({{"CONDA_PREFIX", prefix}})))
      check_found_and_compiles("CONDA_PREFIX", version);
  }
}

TEST_CASE("A plain call gets the one NVRTC whose PTX an old driver can load") {
  const test::Environment environment = {
      {"LD_LIBRARY_PATH",
       test::wheel_libraries("nvrtc-13.0") + ":" + test::real_driver_folder(12090)},
      {"CUDALOAD_MAX_VERSION", "11.8"},
      {"PYTHONPATH",
       test::downloaded("wheels/nvrtc-12.6") + ":" + test::downloaded("wheels/nvrtc-11.8")}};
  if (!test::isolated(environment)) return;
  nvrtc::Options options;
  options.flags = {"-arch=compute_75"};
  CHECK_THAT(nvrtc::compile_for(kernel, 75, options).image, says("release 11."));
  CHECK_FALSE(test::is_loaded(test::wheel_libraries("nvrtc-13.0") + "/libnvrtc.so.13"));
  // The driver was only asked, so the program can still choose another.
  cudaload_options simulated{};
  simulated.driver = "sim";
  CHECK(cudaload_init(0, &simulated)->usable != 0);
}

TEST_CASE("NVIDIA's stubs are stepped over without a call, so they print nothing") {
  const test::TemporaryFolder folder;
  test::link_file(folder / "libnvidia-ml.so.1",
                  test::downloaded("cuda-nvml-dev-13.2.51/lib/stubs/libnvidia-ml.so"));
  test::link_file(
      folder / "libnvrtc.so.12",
      test::downloaded("cuda-nvrtc-dev-12.1.105/targets/x86_64-linux/lib/stubs/libnvrtc.so"));
  const auto outcome =
      test::run(test::program("cudaload-info"), {},
                {{"CUDALOAD_NVML", folder.path()}, {"CUDALOAD_NVRTC", folder.path()}});
  CHECK_THAT(outcome.out, says("libnvidia-ml.so.1 is a link-time stub") &&
                              says("libnvrtc.so.12 is a link-time stub"));
  CHECK_THAT(outcome.out + outcome.err, !says("WARNING") && !says("stub version"));

  const test::TemporaryFolder later;
  test::copy_fake("nvml_535", later / "libnvidia-ml.so.1");
  if (!test::isolated({{"LD_LIBRARY_PATH", folder.path() + ":" + later.path()}})) return;
  CHECK(nvmlInit() == NVML_SUCCESS);
  CHECK(test::load(CUDALOAD_LIBRARY_NVML).attempts[0].reason == CUDALOAD_REASON_STUB_DRIVER);
}

TEST_CASE("Loading NVRTC and compiling take nothing from the working folder") {
  // This release has an empty element in its own run path.
  if (!test::isolated({{"CUDALOAD_NVRTC", test::wheel_libraries("nvrtc-11.8")}})) return;
  const test::TemporaryFolder folder;
  for (const char* name : {"librt.so.1", "libdl.so.2", "libpthread.so.0"})
    test::write_file(folder / name, std::string(5000, 'x'));
  std::filesystem::current_path(folder.path());
  CHECK(nvrtc::compile_for(kernel, 80));
  test::write_file(folder / "planted.h", "");
  CHECK_THROWS_AS(nvrtc::compile_for("#include \"planted.h\"", 80), Error);
  nvrtc::Options beside;
  beside.file_name = folder / "source.cu";
  CHECK(nvrtc::compile_for("#include \"planted.h\"\n__global__ void f() {}", 80, beside));
}

TEST_CASE("cudaload_open gives a library the nvJitLink that it needs, or names the one there is") {
  const test::TemporaryFolder folder;
  test::copy_fake("linker_user", folder / "libcuember.so.12");
  test::Environment environment = {
      {"LD_LIBRARY_PATH", folder.path() + ":" + test::wheel_libraries("nvjitlink-12.0")},
      {"PYTHONPATH", test::downloaded("wheels/nvjitlink-12.9")}};
  if (test::isolated(environment)) CHECK(cudaload_open("cuember", nullptr) != nullptr);
  environment["CUDALOAD_NVJITLINK"] = test::wheel_libraries("nvjitlink-12.0");
  if (test::isolated(environment)) {
    const cudaload_status* status = nullptr;
    CHECK(cudaload_open("cuember", &status) == nullptr);
    CHECK_THAT(status->message, says("_12_8") && says("nvJitLink 12.0"));
  }
}

TEST_CASE("cudaload_open vets the driver's stub, whatever its file is called") {
  const std::string stub = test::real_stub();
  if (!test::isolated()) return;
  const cudaload_status* status = nullptr;
  CHECK(cudaload_open(stub.c_str(), &status) == nullptr);
  CHECK(status->reason == CUDALOAD_REASON_STUB_DRIVER);
}
