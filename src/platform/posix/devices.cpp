#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "platform/host.hpp"
#include "platform/library.hpp"
#include "platform/posix/file.hpp"
#include "platform/process.hpp"

namespace cudaload::platform {
namespace {

DeviceNode node(const Host& host, const std::string& path) {
  if (faccessat(AT_FDCWD, (host.root + path).c_str(), R_OK | W_OK, AT_EACCESS) == 0) {
    return {path, Access::granted};
  }
  return {path, errno == ENOENT ? Access::absent : Access::forbidden};
}

std::optional<bool> has_nvidia_pci_device(const Host& host) {
  const std::string folder = host.root + "/sys/bus/pci/devices/";
  const auto devices = list_folder(folder, "*");
  if (!devices) return std::nullopt;
  return std::any_of(devices->begin(), devices->end(), [&](const std::string& device) {
    return File(folder + device + "/vendor").head(6) == "0x10de";
  });
}

}  // namespace

bool in_container(const Host& host) {
  return exists(host.root + "/.dockerenv") || exists(host.root + "/run/.containerenv") ||
         environment("KUBERNETES_SERVICE_HOST").has_value();
}

bool is_confidential(const Host& host) {
  return exists(host.root + "/dev/tdx_guest") || exists(host.root + "/dev/sev-guest");
}

Devices read_devices(const Host& host) {
  Devices devices;
  devices.has_nodes = true;
  devices.control = node(host, "/dev/nvidiactl");
  devices.uvm = node(host, "/dev/nvidia-uvm");
  constexpr std::string_view prefix = "nvidia";
  for (const auto& name :
       list_folder(host.root + "/dev", "nvidia*").value_or(std::vector<std::string>())) {
    const bool numbered = name.size() > prefix.size() &&
                          name.find_first_not_of("0123456789", prefix.size()) == std::string::npos;
    if (numbered) devices.gpus.push_back(node(host, "/dev/" + name));
    if (name == "nvidia-nvswitchctl") devices.nvswitch = true;
  }
  devices.other_gpu_node = !host.wsl_folder.empty() || exists(host.root + "/dev/nvhost-gpu") ||
                           exists(host.root + "/dev/nvgpu");
  devices.uvm_module = exists(host.root + "/sys/module/nvidia_uvm");
  devices.nouveau_module = exists(host.root + "/sys/module/nouveau");
  devices.nvswitch = devices.nvswitch || exists(host.root + "/proc/driver/nvidia-nvswitch/devices");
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
