/** @file
 *  Choosing a device. These call `cuInit`, are thread-safe, and report failures as error.hpp says.
 *  When no device fits, the error lists the ones that there are.
 */
#pragma once

#include <cudaload/detail/device_names.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** The device that a person named, as in a `--device` argument: an index ("1", "cuda:1"), a UUID or
 *  its unique start ("GPU-5b1c"), or a PCI id ("0000:65:00.0", "65:00"). Case and surrounding
 *  spaces do not matter.
 */
[[nodiscard]] inline Device find_device(std::string_view text) {
  const detail::DeviceName name(text);
  if (!name.valid()) {
    CUDALOAD_REJECT(CUDA_ERROR_INVALID_VALUE, "find_device", "\"", text,
                    "\" is no index (0), UUID (GPU-5b1c...) or PCI id (0000:65:00.0).");
    return {};
  }
  const List<Device> all = devices();
  Device found;
  int matches = 0;
  for (const Device device : all) {
    if (!name.matches(device)) continue;
    found = device;
    ++matches;
  }
  if (matches == 1 || all.empty()) return found;
  CUDALOAD_REJECT(CUDA_ERROR_INVALID_DEVICE, "find_device", "\"", text, "\" names ", matches,
                  " devices.", detail::list_devices());
  return {};
}

/** What choose_device() demands. The defaults demand nothing. */
struct DeviceRequirements {
  int compute_capability = 0;    ///< At least this, such as 86 for 8.6.
  std::size_t total_memory = 0;  ///< At least this many bytes.
  int multiprocessors = 0;       ///< At least this many.
  bool can_map_host_memory = false;
  bool managed_memory = false;
  bool memory_pools = false;

  /** Whether a device with these properties will do. */
  bool operator()(const DeviceProperties& device) const noexcept {
    return device.compute_capability >= compute_capability && device.total_memory >= total_memory &&
           device.multiprocessors >= multiprocessors &&
           (device.can_map_host_memory || !can_map_host_memory) &&
           (device.managed_memory || !managed_memory) && (device.memory_pools || !memory_pools);
  }
};

/** Of the devices that allow contexts and meet the requirements, the first with the most
 *  multiprocessors. `accepts` is a DeviceRequirements, or any predicate on DeviceProperties.
 */
template <typename Predicate = DeviceRequirements>
[[nodiscard]] Device choose_device(Predicate accepts = {}) {
  const List<Device> all = devices();
  Device best;
  int most = -1;
  for (const Device device : all) {
    const DeviceProperties properties = device.properties();
    if (properties.prohibited || properties.multiprocessors <= most || !accepts(properties))
      continue;
    best = device;
    most = properties.multiprocessors;
  }
  if (!best && !all.empty()) {
    CUDALOAD_REJECT(CUDA_ERROR_INVALID_DEVICE, "choose_device", "No device meets the requirements.",
                    detail::list_devices());
  }
  return best;
}

CUDALOAD_END_NAMESPACE
