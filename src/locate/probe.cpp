#include "locate/probe.hpp"

#include <algorithm>

#include "support/contains.hpp"
#include "support/strings.hpp"

namespace cudaload::locate {

using platform::Access;

Drivers classify(const std::optional<Candidate>& candidate, support::Span<FileIdentity> useless) {
  if (!candidate || candidate->fault || support::contains(useless, candidate->identity))
    return Drivers::none;
  return candidate->release.empty() ? Drivers::other : Drivers::nvidia;
}

Drivers survey_drivers(const platform::Host& host, const Places& places,
                       support::Span<FileIdentity> useless) {
  Drivers found = Drivers::none;
  Candidates candidates(host, places);
  while (const auto candidate = candidates.next()) {
    found = std::max(found, classify(candidate, useless));
  }
  return found;
}

// The driver stops reading the list at the first entry that is not a device.
bool hides_every_device(const std::optional<std::string>& visible_devices) {
  if (!visible_devices) return false;
  return visible_devices->empty() || support::starts_with(*visible_devices, "-1");
}

Presence judge_presence(Drivers drivers, const platform::Devices& devices) {
  if (drivers == Drivers::none) return {CUDALOAD_GPU_NO, "No loadable NVIDIA driver was found."};
  const bool predictable = drivers == Drivers::nvidia && !devices.preloaded_libraries;
  if (hides_every_device(devices.visible_devices)) {
    return {predictable ? CUDALOAD_GPU_NO : CUDALOAD_GPU_MAYBE,
            "CUDA_VISIBLE_DEVICES hides every GPU from NVIDIA's driver."};
  }
  const auto granted = [](const platform::DeviceNode& node) {
    return node.access == Access::granted;
  };
  if (granted(devices.control) && std::any_of(devices.gpus.begin(), devices.gpus.end(), granted)) {
    return {CUDALOAD_GPU_YES, "There is a driver, and a GPU's device node may be opened."};
  }
  // With a card but no module or nodes, the driver may still have nvidia-modprobe make them.
  if (predictable && !devices.other_gpu_node && devices.pci_gpu == false) {
    return {CUDALOAD_GPU_NO, "There is no NVIDIA kernel module, GPU node or PCI device."};
  }
  return {CUDALOAD_GPU_MAYBE, "There is a driver, but only cuInit can tell whether it has a GPU."};
}

}  // namespace cudaload::locate
