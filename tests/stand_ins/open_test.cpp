// cudaload_open. Its library is called "cuember", which no machine has installed.
#include "stand_ins/support.hpp"
#include "support/hardware.hpp"
#include "support/libraries.hpp"

using test::file_name;
using test::says;

namespace {

const std::string toolkit_libraries = file_name("toolkit/lib64/", "toolkit/bin/");

bool same_file(const std::string& a, const std::string& b) {
  return std::filesystem::equivalent(a, b);
}

}  // namespace

TEST_CASE("cudaload_open finds a library by any spelling, and steps over files that cannot work") {
  const test::TemporaryFolder folder;
  const std::string wheel = folder / "site/nvidia/ember/" + file_name("lib/", "bin/");
  test::write_file(wheel + file_name("libcuember.so.14", "cuember64_14.dll"),
                   std::string(5000, 'x'));
  test::write_file(wheel + file_name("libcuember.so.13", "cuember64_13.dll"),
                   test::read_file(test::fake("nvrtc_13000")) +
                       "You are running using the stub version of ember");
  test::copy_fake("nvrtc_11080",
                  folder / toolkit_libraries + file_name("libcuember.so.9", "cuember64_9.dll"));
  test::copy_fake("nvrtc_13000", folder / toolkit_libraries +
                                     file_name("libcuemberLt.so.15", "cuemberLt64_15.dll"));
  test::copy_fake("nvrtc_12080",
                  folder / toolkit_libraries + file_name("libcuember.so.12", "cuember64_12.dll"));
  if (!test::isolated({{"PYTHONPATH", folder / "site"}, {"CUDA_HOME", folder / "toolkit"}})) return;

  const cudaload_status* status = nullptr;
  void* library = cudaload_open(" cuEmber ", &status);
  REQUIRE(library != nullptr);
  CHECK(status->usable != 0);
  CHECK_THAT(status->driver_path, says(file_name("libcuember.so.12", "cuember64_12.dll")));
  REQUIRE(status->attempt_count == 3);
  CHECK(status->attempts[0].reason == CUDALOAD_REASON_DAMAGED_DRIVER);
  CHECK(status->attempts[1].reason == CUDALOAD_REASON_STUB_DRIVER);
  CHECK(cudaload_symbol_in(library, "nvrtcVersion") == test::find_symbol(library, "nvrtcVersion"));
  CHECK(cudaload_symbol_in(library, "absent") == nullptr);
  CHECK(cudaload_symbol_in(nullptr, "nvrtcVersion") == nullptr);
  CHECK(cudaload_has(status, "cuInit") == 0);

  const std::string path = status->driver_path;
  for (const std::string& name : {std::string("libcuember"), path,
                                  std::string(file_name("libcuember.so.12", "cuember64_12.dll"))}) {
    void* again = cudaload_open(name.c_str(), nullptr);
    CHECK(again == library);
    test::close_library(again);
  }
  CHECK(test::is_loaded(path));
  CHECK(cudaload_open(file_name("libcuember.so.9", "cuember64_9.dll"), &status) != library);
  CHECK(status->usable != 0);
}

TEST_CASE("cudaload_open says what it looked for, and refuses what is no name") {
  if (!test::isolated()) return;
  const cudaload_status* status = nullptr;
  CHECK(cudaload_open("cuember", &status) == nullptr);
  CHECK(status->reason == CUDALOAD_REASON_NO_LIBRARY);
  CHECK_THAT(status->message, says("cuember") && says("wheels") && says("CUDA_HOME"));
  const cudaload_status* again = nullptr;
  cudaload_open("cuember", &again);
  CHECK(again == status);
  const test::TemporaryFolder folder;
  CHECK(cudaload_open((folder / "absent.so").c_str(), &status) == nullptr);
  CHECK_THAT(status->message, says("absent.so does not exist"));
  for (const char* name : {"absent.so", "libabsent-1.2.so"}) {
    CHECK(cudaload_open(name, &status) == nullptr);
    CHECK_THAT(status->message, says(name));
  }
  const std::string too_long(5000, 'a');
  for (const char* name :
       {"", "  ", "lib*", "folder/", too_long.c_str(), static_cast<const char*>(nullptr)}) {
    CHECK(cudaload_open(name, &status) == nullptr);
    CHECK(status->reason == CUDALOAD_REASON_BAD_ARGUMENT);
  }
}

TEST_CASE(
    "cudaload_open takes OptiX from beside the driver, and the known libraries as they load") {
  const test::TemporaryFolder folder;
  const std::string driver = folder / file_name("libcuda.so.1", "nvcuda.dll");
  test::copy_fake("small_driver", driver);
  test::copy_fake("nvrtc_13000", folder / file_name("libnvoptix.so.1", "nvoptix.dll"));
  if (test::isolated({{"CUDALOAD_DRIVER", driver}, {"CUDALOAD_NVRTC", "none"}})) {
    const cudaload_status* status = nullptr;
    CHECK(cudaload_open("OptiX", &status) != nullptr);
    const std::string used = cudaload_load(0, nullptr)->driver_path;
    CHECK(same_file(std::filesystem::path(status->driver_path).parent_path().string(),
                    std::filesystem::path(used).parent_path().string()));
    for (const char* name : {"cuda", file_name("libcuda.so", "NVCUDA.DLL")})
      CHECK(cudaload_open(name, nullptr) == test::open_library(used));
    for (const char* name :
         {"nvrtc", "libnvrtc.so", file_name("libnvrtc.so.13", "nvrtc64_130_0.dll")}) {
      CHECK(cudaload_open(name, &status) == nullptr);
      CHECK_THAT(status->message, says("CUDALOAD_NVRTC"));
    }
  }
  if (test::isolated({{"CUDALOAD_DRIVER", "sim"}})) {
    const cudaload_status* status = nullptr;
    CHECK(cudaload_open("optix", &status) == nullptr);
    CHECK_THAT(status->message, says("simulated"));
  }
}

TEST_CASE("The working folder is never searched, whatever the environment's empty entries mean") {
  const test::TemporaryFolder folder;
  const char* file = file_name("libcuember.so.12", "cuember64_12.dll");
  for (const char* inside : {"", "lib/", "bin/", "nvidia/ember/lib/", "nvidia/ember/bin/"})
    test::copy_fake("nvrtc_12080", folder / inside + file);
  test::copy_fake("small_driver", folder / file_name("libcuda.so.1", "nvcuda.dll"));
  const std::string compiler = test::install_nvrtc(folder / "named", 12080);
  const std::filesystem::path before = std::filesystem::current_path();
  if (!test::is_isolated()) std::filesystem::current_path(folder.path());
  const bool here = test::isolated({{"LD_LIBRARY_PATH", ":.:lib"},
                                    {"PYTHONPATH", file_name(":.", ";.")},
                                    {"CUDA_HOME", "."},
                                    {"CUDALOAD_NVRTC", compiler},
                                    {"CUDALOAD_MAX_VERSION", "9.1"},
                                    {"CUDA_PATH", ""},
                                    {"CONDA_PREFIX", "."}});
  std::filesystem::current_path(before);
  if (!here) return;
  REQUIRE(std::filesystem::exists(file));
  CHECK(cudaload_open("cuember", nullptr) == nullptr);
  CHECK(cudaload_open(file, nullptr) == nullptr);
  // Nor is the driver there asked for its version, unless the machine has one of its own.
  const std::string chosen = test::load(CUDALOAD_LIBRARY_NVRTC).message;
  std::filesystem::current_path("named");
  CHECK((chosen.find("CUDA 9.1") == std::string::npos || test::machine_has_driver()));
}
