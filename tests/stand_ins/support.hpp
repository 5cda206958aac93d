// What the tests of the stand-ins share.
#pragma once

#include <cudaload/cudaload.h>

#include <catch2/catch_test_macros.hpp>

#include "platform/target.hpp"
#include "support/build_facts.hpp"
#include "support/files.hpp"
#include "support/output.hpp"
#include "support/process.hpp"

namespace test {

using cudaload::platform::file_name;

inline const cudaload_status& load(cudaload_library library, const std::string& file = {},
                                   int version = 0) {
  cudaload_options options{};
  options.library = library;
  options.file = file.c_str();
  return *cudaload_load(version, &options);
}

inline void copy_fake(const std::string& name, const std::string& to) {
  write_file(to, read_file(fake(name)));
}

/// Puts a fake NVRTC, of a version such as 12080, and its builtins into a folder. Returns its path.
inline std::string install_nvrtc(const std::filesystem::path& folder, int version,
                                 std::string fake_name = {}) {
  if (fake_name.empty()) fake_name = "nvrtc_" + std::to_string(version);
  const std::string major = std::to_string(version / 1000);
  const std::string minor = std::to_string(version % 1000 / 10);
  const bool windows = cudaload::platform::is_windows;
  copy_fake("small_driver", (folder / (windows ? "nvrtc-builtins64_" + major + minor + ".dll"
                                               : "libnvrtc-builtins.so." + major + "." + minor))
                                .string());
  std::string path = (folder / (windows ? "nvrtc64_" + major + "0_0.dll" : "libnvrtc.so." + major))
                         .make_preferred()
                         .string();
  copy_fake(fake_name, path);
  return path;
}

/// Puts the recording fake into a folder as NVML, NVRTC and nvJitLink. Returns the variables that
/// choose those.
inline Environment install_recorders(const TemporaryFolder& folder) {
  copy_fake("recording_driver", folder / file_name("libnvidia-ml.so.1", "nvml.dll"));
  copy_fake("recording_driver", folder / file_name("libnvJitLink.so.13", "nvJitLink_130_0.dll"));
  install_nvrtc(folder.path(), CUDALOAD_CATALOG_VERSION, "recording_driver");
  return {{"CUDALOAD_NVML", folder.path()},
          {"CUDALOAD_NVRTC", folder.path()},
          {"CUDALOAD_NVJITLINK", folder.path()}};
}

/// A folder or file among the downloads. Skips the test if it is not there.
inline std::string downloaded(const std::string& path) {
  std::string whole = std::string(downloads_folder) + "/" + path;
  if (!std::filesystem::exists(whole))
    SKIP("This needs pip, and needs a conda client, on x86-64 Linux");
  return whole;
}

/// The folder of the library in a wheel such as "nvrtc-12.6".
inline std::string wheel_libraries(const std::string& name) {
  const bool is_compiler = name.rfind("nvrtc", 0) == 0;
  const char* package = is_compiler ? "cuda_nvrtc" : "nvjitlink";
  return downloaded("wheels/" + name + "/nvidia/" +
                    (name.find("-13") != std::string::npos ? "cu13" : package) + "/lib");
}

inline const Environment without_any = {{"CUDALOAD_DRIVER", "none"},
                                        {"CUDALOAD_NVML", "none"},
                                        {"CUDALOAD_NVRTC", " None "},
                                        {"CUDALOAD_NVJITLINK", "NONE"}};

}  // namespace test
