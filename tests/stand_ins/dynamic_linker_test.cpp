// The stand-ins under preloaded hooks, in plugins and in Python's folders.
#include "stand_ins/declarations.hpp"
#include "stand_ins/support.hpp"
#include "support/libraries.hpp"

TEST_CASE("A preloaded hook sees each NVML call once, by name and through cudaload_symbol") {
  if (!test::isolated({{"LD_PRELOAD", test::fake("nvml_hook")},
                       {"CUDALOAD_NVML", test::fake("nvml_535")},
                       {"FAKE_NVML_INIT", "9"}}))
    return;
  const auto calls =
      test::find_function<int()>(test::open_library(test::fake("nvml_hook")), "fake_hooked_calls");
  for (int round = 0; round < 2; ++round) {
    CHECK(nvmlInit_v2() == 9);
    CHECK(reinterpret_cast<int (*)()>(cudaload_symbol("nvmlInit_v2"))() == 9);
    CHECK(calls() == 2 * round + 2);
  }
}

TEST_CASE("A module finds NVRTC in its own run path, and in the site-packages that it is in") {
  for (const char* place :
       {"site-packages/package/compiler", "site-packages/nvidia/cuda_nvrtc/lib"}) {
    const test::TemporaryFolder folder;
    const std::string plugin = folder / "site-packages/package/plugin.so";
    test::copy_fake("nvrtc_plugin", plugin);
    test::install_nvrtc(folder / place, 11080);
    // The driver makes any toolkit of the machine's own a worse choice.
    const test::Environment environment = {
        {"CUDALOAD_DRIVER", test::fake("small_driver")},
        {"CUDALOAD_MAX_VERSION", "11.8"},
        {"LD_LIBRARY_PATH", std::filesystem::path(test::shared_library()).parent_path().string()}};
    CHECK(test::run(test::program("nvrtc_plugin_host"), {plugin}, environment).out ==
          "11080 11080\n");
  }
}
