// Facts about the machine, gathered here so that decisions elsewhere are functions of data.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudaload::platform {

/// What the search for a library needs to know.
struct Host {
  std::string root;            ///< Put before every absolute path; empty outside tests.
  std::string kernel_release;  ///< Of NVIDIA's kernel module; empty if it is not loaded.
  std::string wsl_folder;      ///< Where Windows puts its driver; empty except under WSL2.
  std::vector<std::string> program_folders;  ///< RPATH, LD_LIBRARY_PATH and RUNPATH, in order.
  std::vector<std::string> system_folders;   ///< Searched after the dynamic linker's cache.
  std::vector<std::string> vendor_folders;   ///< Known homes of drivers that nothing searches.
  std::vector<std::string> common_folders;   ///< Those above that every library searches.
};

Host read_host(const std::string& root = {});

/// The paths that the dynamic linker's cache has for a file name, in its order.
std::vector<std::string> cached_libraries(const Host& host, std::string_view name);

enum class Access { absent, forbidden, granted };

struct DeviceNode {
  std::string path;
  Access access = Access::absent;
};

/// What explains a failed cuInit, and what a probe looks at. Gathering it opens no device.
struct Devices {
  bool has_nodes = false;  ///< Whether this platform reaches GPUs through device nodes.
  DeviceNode control;
  DeviceNode uvm;
  std::vector<DeviceNode> gpus;
  bool other_gpu_node = false;  ///< WSL2's or Jetson's.
  bool uvm_module = false;
  bool nouveau_module = false;
  bool nvswitch = false;
  bool container = false;
  bool forked = false;
  bool preloaded_libraries = false;  ///< Something may stand between us and the driver.
  std::optional<bool> pci_gpu;       ///< Looked for only where no kernel module is loaded.
  std::optional<std::string> visible_devices;
  std::optional<std::string> mps_pipe_folder;
};

Devices read_devices(const Host& host);

/// Whether the process runs in a container.
bool in_container(const Host& host);

}  // namespace cudaload::platform
