#include <dirent.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "platform/host.hpp"
#include "platform/posix/file.hpp"
#include "platform/process.hpp"

namespace cudaload::platform {
namespace {

bool exists(const Host& host, const std::string& path) {
  return access((host.root + path).c_str(), F_OK) == 0;
}

DeviceNode node(const Host& host, const std::string& path) {
  if (faccessat(AT_FDCWD, (host.root + path).c_str(), R_OK | W_OK, AT_EACCESS) == 0) {
    return {path, Access::granted};
  }
  return {path, errno == ENOENT ? Access::absent : Access::forbidden};
}

/// The names in a folder that start with `prefix`, sorted; nothing if it cannot be read.
std::optional<std::vector<std::string>> list(const std::string& folder, std::string_view prefix) {
  const auto close = [](DIR* open) { closedir(open); };
  const std::unique_ptr<DIR, decltype(close)> listing(opendir(folder.c_str()), close);
  if (!listing) return std::nullopt;
  std::vector<std::string> names;
  while (const dirent* entry = readdir(listing.get())) {
    const std::string_view name = entry->d_name;
    if (name[0] != '.' && name.substr(0, prefix.size()) == prefix) names.emplace_back(name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::optional<bool> has_nvidia_pci_device(const Host& host) {
  const std::string folder = host.root + "/sys/bus/pci/devices/";
  const auto devices = list(folder, "");
  if (!devices) return std::nullopt;
  return std::any_of(devices->begin(), devices->end(), [&](const std::string& device) {
    return File(folder + device + "/vendor").head(6) == "0x10de";
  });
}

}  // namespace

bool in_container(const Host& host) {
  return exists(host, "/.dockerenv") || exists(host, "/run/.containerenv") ||
         environment("KUBERNETES_SERVICE_HOST").has_value();
}

Devices read_devices(const Host& host) {
  Devices devices;
  devices.has_nodes = true;
  devices.control = node(host, "/dev/nvidiactl");
  devices.uvm = node(host, "/dev/nvidia-uvm");
  constexpr std::string_view prefix = "nvidia";
  for (const auto& name : list(host.root + "/dev", prefix).value_or(std::vector<std::string>())) {
    const bool numbered = name.size() > prefix.size() &&
                          name.find_first_not_of("0123456789", prefix.size()) == std::string::npos;
    if (numbered) devices.gpus.push_back(node(host, "/dev/" + name));
    if (name == "nvidia-nvswitchctl") devices.nvswitch = true;
  }
  devices.other_gpu_node =
      !host.wsl_folder.empty() || exists(host, "/dev/nvhost-gpu") || exists(host, "/dev/nvgpu");
  devices.uvm_module = exists(host, "/sys/module/nvidia_uvm");
  devices.nouveau_module = exists(host, "/sys/module/nouveau");
  devices.nvswitch = devices.nvswitch || exists(host, "/proc/driver/nvidia-nvswitch/devices");
  devices.container = in_container(host);
  devices.forked = fork_generation() != 0;
  devices.preloaded_libraries = !environment("LD_PRELOAD").value_or("").empty() ||
                                !File(host.root + "/etc/ld.so.preload").head(1).empty();
  // The control node is no evidence: as root, a failing cuInit leaves one behind.
  if (host.kernel_release.empty() && devices.gpus.empty()) {
    devices.pci_gpu = has_nvidia_pci_device(host);
  }
  devices.visible_devices = environment("CUDA_VISIBLE_DEVICES");
  devices.mps_pipe_folder = environment("CUDA_MPS_PIPE_DIRECTORY");
  return devices;
}

}  // namespace cudaload::platform
