// Where the libraries are found, and which release is taken.
#include <atomic>
#include <random>
#include <thread>

#include "libraries/generated/nvml.hpp"
#include "locate/search.hpp"
#include "report/init_report.hpp"
#include "report/search_report.hpp"
#include "stand_ins/machine.hpp"
#include "support/libraries.hpp"
#include "support/patterns.hpp"

using namespace cudaload;
using platform::is_windows;
using test::file_name;
using test::says;

namespace {

std::string root_given() { return std::getenv("TEST_ROOT"); }

std::string said_of(const locate::Attempt& attempt) {
  return report::describe_attempt(attempt, {}).message;
}

}  // namespace

TEST_CASE("NVRTC is found in each place that has it, in the documented order") {
  const test::TemporaryFolder root;
  const test::Environment environment = test::only({{"TEST_ROOT", root.path()},
                                                    {"PYTHONPATH", root / "site"},
                                                    {"VIRTUAL_ENV", root / "venv"},
                                                    {"CONDA_PREFIX", root / "conda"},
                                                    {"CUDA_HOME", root / "home"},
                                                    {"CUDA_PATH", root / "path"},
                                                    {"HOME", root / "user"}});
  if (!test::isolated(environment)) return;
  std::vector<std::string> folders = {
      "A",
      "B",
      "site/nvidia/cu13/lib",
      "venv/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib",
      "conda/lib/python3.13t/site-packages/nvidia/cu13/lib",
      "user/.local/lib/python3.9/site-packages/nvidia/cu13/lib",
      "usr/local/lib/python3.11/dist-packages/nvidia/cuda_nvrtc/lib",
      "conda/lib",
      "conda/targets/x86_64-linux/lib",
      "home/lib64",
      "path/lib64",
      "usr/local/cuda/lib64",
      "usr/local/cuda-12.10/lib64",
      "usr/local/cuda-12.8/lib64",
      "opt/cuda/lib64",
      "opt/nvidia/hpc_sdk/Linux_x86_64/25.3/cuda/lib64"};
  if (is_windows) {
    folders = {"A",
               "site/nvidia/cu13/bin/x86_64",
               "venv/Lib/site-packages/nvidia/cuda_nvrtc/bin",
               "conda/Library/bin",
               "home/bin/x64",
               "path/bin"};
  }
  std::vector<std::string> files;
  files.reserve(folders.size());
  for (const std::string& folder : folders)
    files.push_back(test::install_nvrtc(root_given() + "/" + folder, 12080));
  for (const std::string& file : files) {
    CAPTURE(file);
    {
      const locate::Found found = test::choose_nvrtc(root_given());
      REQUIRE(found.library);
      CHECK(std::filesystem::equivalent(found.attempts.back().file.path, file));
    }
    std::filesystem::remove(file);
  }
  CHECK_FALSE(test::choose_nvrtc(root_given()).library);
}

TEST_CASE("Of several releases of NVRTC, the first that suits is taken, and the others say why") {
  if (!test::isolated(test::only({}))) return;
  const test::TemporaryFolder root;
  test::install_nvrtc(root / "A", 13000);
  test::install_nvrtc(root / "A", 11080);
  const std::string twelve = test::install_nvrtc(root / "B", 12080);
  const auto chosen = [&](const locate::Needs& needs) {
    return test::choose_nvrtc(root.path(), needs).verdict.version;
  };
  CHECK(chosen({}) == 13000);
  CHECK(chosen({12040}) == 12080);
  CHECK(chosen({0, 0, 12080}) == 11080);
  CHECK(chosen({13000, 0, 12090}) == 11080);
  CHECK(chosen({12080, 0, 12020}) == 11080);
  CHECK(chosen({12080, 12000, 12020}) == 12080);
  {
    const locate::Found found = test::choose_nvrtc(root.path(), {12040, 0, 12080});
    REQUIRE(found.attempts.size() == 3);
    CHECK_THAT(said_of(found.attempts[0]), says("is NVRTC 13.0, but the driver is for CUDA 12.8"));
    CHECK_THAT(said_of(found.attempts[1]),
               says("is NVRTC 11.8, but the program's code is for CUDA 12.4"));
    CHECK(found.remark == " It suits code for CUDA 12.4 and a driver for CUDA 12.8.");
    CHECK_FALSE(test::is_loaded(found.attempts[0].file.path));
    CHECK_THAT(test::choose_nvrtc(root.path(), {0, 12000, 12020}).remark,
               says("cannot load its PTX"));
  }
  // One that is in the process comes first, but only if it suits.
  void* loaded = test::open_library(twelve);
  CHECK(chosen({}) == 12080);
  CHECK(chosen({0, 0, 12020}) == 11080);
  test::close_library(loaded);
}

TEST_CASE("An NVRTC without its builtins is stepped over") {
  if (!test::isolated(test::only({}))) return;
  const test::TemporaryFolder root;
  test::copy_fake("nvrtc_13000", root / file_name("A/libnvrtc.so.13", "A/nvrtc64_130_0.dll"));
  test::install_nvrtc(root / "B", 12080);
  const locate::Found found = test::choose_nvrtc(root.path());
  CHECK(found.verdict.version == 12080);
  CHECK_THAT(said_of(found.attempts.at(0)), says("nvrtc-builtins") && says("Install all of NVRTC"));
}

TEST_CASE(
    "The driver is asked for its version and closed again, and the user's choice overrides it") {
  const test::TemporaryFolder folder;
  test::install_nvrtc(folder.path(), 12020);
  const std::string newest = test::install_nvrtc(folder.path(), 13000);
  test::Environment environment = {{"CUDALOAD_DRIVER", test::fake("small_driver")},
                                   {"CUDALOAD_MAX_VERSION", "12.4"},
                                   {"CUDALOAD_NVRTC", folder.path()},
                                   {"TEST_ROOT", newest}};
  if (test::isolated(environment)) {
    CHECK(test::load(CUDALOAD_LIBRARY_NVRTC).library_version == 12020);
    CHECK_THAT(test::load(CUDALOAD_LIBRARY_NVRTC).message, says("a driver for CUDA 12.4"));
    CHECK_FALSE(test::is_loaded(test::fake("small_driver")));
    CHECK(test::load(CUDALOAD_LIBRARY_NVRTC, std::getenv("CUDALOAD_NVRTC")).usable != 0);
    CHECK(test::load(CUDALOAD_LIBRARY_NVRTC, root_given()).reason ==
          CUDALOAD_REASON_DRIVER_CONFLICT);
    cudaload_options options{};
    options.library = CUDALOAD_LIBRARY_NVRTC;
    options.minimum_library_version = 12040;
    CHECK(cudaload_init(0, &options)->reason == CUDALOAD_REASON_UNSUITABLE_RELEASE);
    CHECK_THAT(cudaload_init(0, &options)->message, says("needs NVRTC 12.4") && says("is 12.2"));
    CHECK(test::load(CUDALOAD_LIBRARY_CUDA, root_given()).reason == CUDALOAD_REASON_BAD_ARGUMENT);
  }
  if (test::isolated(environment)) {
    REQUIRE(cudaload_load(0, nullptr)->usable != 0);
    const cudaload_status& status = test::load(CUDALOAD_LIBRARY_NVRTC, root_given());
    CHECK((status.library_version == 13000 && status.driver_version == 12040));
    CHECK_THAT(status.message, says("cannot load its code"));
  }
}

TEST_CASE(
    "A driver that is open only to be asked is no conflict for a thread that chooses another") {
  const test::TemporaryFolder folder;
  test::copy_fake("small_driver", folder / "first/" + file_name("libcuda.so.1", "nvcuda.dll"));
  if (!test::isolated({{"CUDALOAD_DRIVER", folder / "first"},
                       {"CUDALOAD_NVRTC", folder / "none"},
                       {"TEST_ROOT", folder.path()}}))
    return;
  const std::string absent = root_given() + "/absent";
  std::atomic<bool> done{false};
  std::thread asking([&] {
    for (int i = 0; i < 300; ++i) test::load(CUDALOAD_LIBRARY_NVRTC);
    done = true;
  });
  cudaload_options options{};
  options.driver = absent.c_str();
  int conflicts = 0;
  do {
    if (cudaload_load(0, &options)->reason == CUDALOAD_REASON_DRIVER_CONFLICT) ++conflicts;
  } while (!done);
  asking.join();
  CHECK(conflicts == 0);
}

TEST_CASE("No release that the driver cannot serve beats one that it can") {
  std::mt19937 random(4);
  const auto any_version = [&] {
    return static_cast<int>(11000 + random() % 3 * 1000 + random() % 10 * 10);
  };
  for (int round = 0; round < 5000; ++round) {
    const int a = any_version();
    const int b = any_version();
    const locate::Needs needs{round % 2 * any_version(), 0, any_version(), a};
    CAPTURE(a, b, needs.program, needs.driver);
    const locate::Fit first = locate::fit_of_compiler(a, needs);
    const locate::Fit second = locate::fit_of_compiler(b, needs);
    if (a <= needs.driver && b > needs.driver) REQUIRE(first.rank() > second.rank());
    if (first.is_enough)
      REQUIRE((a <= needs.driver && a >= needs.program && first.rank() >= second.rank()));
    const bool loads_a = a / 1000 <= needs.driver / 1000;
    if ((loads_a && b / 1000 > needs.driver / 1000) || (a / 1000 == b / 1000 && a > b))
      REQUIRE(locate::fit_of_linker(a, needs).rank() > locate::fit_of_linker(b, needs).rank());
  }
}

TEST_CASE("Patterns match versions only, and names are ordered by their numbers") {
  using support::matches;
  CHECK((matches("libnvrtc.so#", "libnvrtc.so") &&
         matches("libnvjitlink.so#", "libnvJitLink.so.12.8.93")));
  CHECK((matches("nvrtc#.dll", "nvrtc64_120_0.dll") && matches("a*b", "ab") && matches("a", "a")));
  CHECK_FALSE((matches("nvrtc#.dll", "nvrtc64_120_0.alt.dll") ||
               matches("libnvrtc.so#", "libnvrtc.so.12.bak")));
  CHECK_FALSE((matches("ab*ba", "aba") || matches("a", "A")));
  std::vector<std::string> names = {
      "x.so", "x.so.9", "x.so.12.8.93", "x.so.99999999999999999999", "x.so.12", "x.so.11.2"};
  support::sort_newest_first(names);
  names.erase(std::find(names.begin(), names.end(), "x.so.99999999999999999999"));
  CHECK(names ==
        std::vector<std::string>{"x.so.12", "x.so.12.8.93", "x.so.11.2", "x.so.9", "x.so"});
}

#ifndef _WIN32
TEST_CASE(
    "An NVML of another release than the kernel module's is stepped over; alone, both are named") {
  if (!test::isolated()) return;
  const test::TemporaryFolder root;
  test::write_file(root / "proc/driver/nvidia/version",
                   "NVRM version: NVIDIA UNIX x86_64 Kernel Module  470.57.02  Tue\n");
  // One says its release in its name, and one only when it is asked.
  test::copy_fake("nvml_535", root / "A/libnvidia-ml.so.535.54.03");
  test::link_file(root / "A/libnvidia-ml.so.1", "libnvidia-ml.so.535.54.03");
  test::copy_fake("nvml_450.80.02", root / "B/libnvidia-ml.so.1");
  test::copy_fake("nvml_470.57.02", root / "usr/lib64/nvidia/libnvidia-ml.so.1");
  const platform::Host host = test::host_at(root.path());
  const locate::Wanted wanted = libraries::nvml::library.description.wanted();
  {
    const locate::Found found = locate::search(wanted, host);
    REQUIRE(found.attempts.size() == 3);
    CHECK_THAT(report::describe_attempt(found.attempts[0], host).message,
               says("535.54.03, newer than") && says("470.57.02"));
    CHECK_THAT(report::describe_attempt(found.attempts[1], host).message,
               says("450.80.02, older than"));
    CHECK(found.attempts[2].file.release == "470.57.02");
  }
  std::filesystem::remove_all(root / "usr");
  const locate::Found found = locate::search(wanted, host);
  REQUIRE(found.library);
  const locate::Candidate& used = found.attempts.back().file;
  const report::Diagnosis said = report::explain_nvml_init(
      18, nullptr, {used.path, used.release, host.kernel_release, {}, {}});
  CHECK_THAT(said.message, says("is release 535.54.03, but the kernel module is 470.57.02"));
}
#endif
