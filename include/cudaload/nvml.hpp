/** @file
 *  NVML beside the RAII layer. Link `cudaload::nvml`. Failures are reported as error.hpp says, and
 *  `CUDALOAD_CHECK` takes NVML's results. All of it is thread-safe.
 */
#pragma once

#include <cudaload/nvml.h>

#include <cudaload/device.hpp>
#include <optional>

CUDALOAD_BEGIN_NAMESPACE
namespace nvml {

/** One typed function pointer for each entry point; see <cudaload/nvml.h>. */
[[nodiscard]] CUDALOAD_LOCAL inline const cudaload_nvml_table& table() noexcept {
  return *cudaload_get_nvml_table();
}

/** Keeps NVML initialized for a scope. NVML counts these, so they may overlap. */
class Session {
 public:
  CUDALOAD_LOCAL explicit Session(Caller caller = Caller::here())
      : started_(CUDALOAD_CALL(nvmlInit_v2())) {}
  CUDALOAD_LOCAL ~Session() {
    if (started_) nvmlShutdown();
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /** False if it failed and nothing was thrown. */
  CUDALOAD_LOCAL explicit operator bool() const noexcept { return started_; }

 private:
  bool started_;
};

/** NVML's handle for a CUDA device. The two number devices differently, so this goes by UUID. */
[[nodiscard]] CUDALOAD_LOCAL inline nvmlDevice_t handle_of(Device device,
                                                           Caller caller = Caller::here()) {
  nvmlDevice_t handle = nullptr;
  CUDALOAD_CALL(cudaload_nvml_device(device, &handle));
  return handle;
}

/** The reverse. Nothing if CUDA does not see the device, as under `CUDA_VISIBLE_DEVICES`. */
[[nodiscard]] CUDALOAD_LOCAL inline std::optional<Device> device_of(
    nvmlDevice_t handle, Caller caller = Caller::here()) {
  int ordinal = 0;
  if (Device::count(caller) == 0) return std::nullopt;
  const nvmlReturn_t result = cudaload_cuda_device(handle, &ordinal);
  if (result == NVML_ERROR_NOT_FOUND ||
      !detail::check({"cudaload_cuda_device", caller.file, caller.line}, result))
    return std::nullopt;
  return Device(ordinal);
}

}  // namespace nvml
CUDALOAD_END_NAMESPACE
