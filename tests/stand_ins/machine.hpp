// A machine as a tree of files, for searches that the real one's toolkit must not answer.
#pragma once

#include "libraries/generated/nvrtc.hpp"
#include "locate/choose.hpp"
#include "stand_ins/support.hpp"

namespace test {

/// With LD_LIBRARY_PATH=/A:/B, and no system folder.
inline cudaload::platform::Host host_at(const std::string& root) {
  using cudaload::platform::join;
  cudaload::platform::Host host = cudaload::platform::read_host(root);
  host.program_folders = host.common_folders = {join(root, "A"), join(root, "B")};
  host.other_folders = host.system_folders = {};
  return host;
}

/// The variables that lead to a toolkit, all empty, and then those given.
inline Environment only(Environment given) {
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONHOME", "PYTHONUSERBASE",
                           "PYTHONPATH", "HOME", "CUDA_HOME", "CUDA_PATH"})
    given.emplace(name, "");
  if (!cudaload::platform::is_windows && *emulator == '\0') given.emplace("PATH", "");
  return given;
}

inline cudaload::locate::Found choose_nvrtc(const std::string& root,
                                            const cudaload::locate::Needs& needs = {}) {
  const auto& nvrtc = cudaload::libraries::nvrtc::library.description;
  return cudaload::locate::choose(nvrtc.wanted(), host_at(root), {nvrtc.judge, nvrtc.title, needs});
}

}  // namespace test
