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
[[nodiscard]] CUDALOAD_LOCAL inline Device find_device(std::string_view text,
                                                       Caller caller = Caller::here()) {
  const detail::DeviceName name(text);
  if (!name.valid()) {
    CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "find_device", "\"", text,
                    "\" is no index (0), UUID (GPU-5b1c...) or PCI id (0000:65:00.0).");
    return {};
  }
  const List<Device> all = devices(caller);
  Device found;
  int matches = 0;
  for (const Device device : all) {
    if (!name.matches(device, caller)) continue;
    found = device;
    ++matches;
  }
  if (matches == 1 || all.empty()) return found;
  CUDALOAD_REFUSE(CUDA_ERROR_INVALID_DEVICE, "find_device", "\"", text, "\" names ", matches,
                  " devices.", detail::list_devices(caller));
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
  CUDALOAD_LOCAL bool operator()(const DeviceProperties& device) const noexcept {
    return device.compute_capability >= compute_capability && device.total_memory >= total_memory &&
           device.multiprocessors >= multiprocessors &&
           (device.can_map_host_memory || !can_map_host_memory) &&
           (device.managed_memory || !managed_memory) && (device.memory_pools || !memory_pools);
  }
};

/** Of the devices that allow contexts and meet the requirements, the first with the most
 *  multiprocessors. `accepts` is a DeviceRequirements, or any predicate on DeviceProperties. A
 *  device in exclusive mode is passed over if another process has it.
 */
template <typename Predicate = DeviceRequirements>
[[nodiscard]] CUDALOAD_LOCAL Device choose_device(Predicate accepts = {},
                                                  Caller caller = Caller::here()) {
  const List<Device> all = devices(caller);
  Device best;
  int most = -1;
  bool taken = false;
  for (const Device device : all) {
    const DeviceProperties properties = device.properties(caller);
    if (properties.prohibited || properties.multiprocessors <= most || !accepts(properties))
      continue;
    if (properties.exclusive && detail::is_taken(device)) {
      taken = true;
      continue;
    }
    best = device;
    most = properties.multiprocessors;
  }
  if (!best && !all.empty()) {
    CUDALOAD_REFUSE(taken ? CUDA_ERROR_DEVICE_UNAVAILABLE : CUDA_ERROR_INVALID_DEVICE,
                    "choose_device",
                    taken ? "Each device that meets the requirements is in exclusive mode, and "
                            "another process has it."
                          : "No device meets the requirements.",
                    detail::list_devices(caller));
  }
  return best;
}

CUDALOAD_END_NAMESPACE
