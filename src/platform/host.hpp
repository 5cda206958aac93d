// Facts about the machine, gathered here so that decisions elsewhere are functions of data.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudaload::platform {

using Folders = std::vector<std::string>;

/// The subfolders that the dynamic linker tries before each folder, on this processor.
struct Subfolders {
  Folders levels;  ///< Under glibc-hwcaps, the best first.
  Folders legacy;  ///< Before glibc 2.37: any of these, nested in this order.
};

/// What the search for a library needs to know.
struct Host {
  std::string root;            ///< Put before every absolute path; empty outside tests.
  std::string kernel_release;  ///< Of NVIDIA's kernel module; empty if it is not loaded.
  std::string wsl_folder;      ///< Where Windows puts its driver; empty except under WSL2.
  /// RPATH, LD_LIBRARY_PATH and RUNPATH, in order, for the module that links cudaload.
  Folders program_folders;
  Folders system_folders;   ///< Searched after the dynamic linker's cache.
  Folders common_folders;   ///< What every library searches.
  Folders other_folders;    ///< The run paths of the program and of cudaload's other users.
  Folders working_folders;  ///< Those of the above that were given as empty or relative.
  Subfolders subfolders;
};

Host read_host(const std::string& root = {});

/// The paths that the dynamic linker's cache has for a file name or a pattern, in its order.
std::vector<std::string> cached_libraries(const Host& host, std::string_view name);

/// As Host::program_folders, for each module that `dlopen` may take for its caller when we call it:
/// ours, and those that replace it.
std::vector<Folders> openers_folders();

/// Known homes of NVIDIA's driver that the dynamic linker may not search.
Folders driver_folders(const Host& host);

/// The same for NVML.
Folders management_folders(const Host& host);

/// Whether this is a confidential virtual machine, whose traffic with the GPU is encrypted.
bool is_confidential(const Host& host);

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

/// What about this process, and not the machine, can keep a driver from starting.
struct Confinement {
  bool shadow_gap_protected = false;  ///< AddressSanitizer forbids addresses that the driver maps.
  bool system_call_filter = false;
  bool linked_statically = false;
  bool has_no_proc = false;
  std::optional<std::uint64_t> address_space_limit;
};

Confinement read_confinement(const Host& host);

/// Whether the process runs in a container.
bool in_container(const Host& host);

}  // namespace cudaload::platform
