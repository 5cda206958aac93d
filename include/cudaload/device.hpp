/** @file
 *  Devices and their properties. All of it is thread-safe, and reports failures as error.hpp says.
 */
#pragma once

#include <cudaload/error.hpp>
#include <string>

CUDALOAD_BEGIN_NAMESPACE

/** The properties of a device that programs ask for most. Device::attribute() has the rest. */
struct DeviceProperties {
  std::string name;
  std::string uuid;            ///< As nvidia-smi prints it: "GPU-" and 32 hexadecimal digits.
  std::string pci_bus_id;      ///< Such as "0000:65:00.0".
  int compute_capability = 0;  ///< Such as 86 for 8.6.
  std::size_t total_memory = 0;
  int multiprocessors = 0;
  int max_threads_per_block = 0;
  int max_shared_memory_per_block = 0;
  int warp_size = 0;
  bool integrated = false;
  bool can_map_host_memory = false;
  bool managed_memory = false;
  bool memory_pools = false;
  bool prohibited = false;  ///< Its compute mode allows no contexts.
  bool exclusive = false;   ///< Its compute mode allows one process at a time.

  CUDALOAD_LOCAL ~DeviceProperties() = default;
};

/** One GPU. It converts to `CUdevice`, and compares as that does. */
class Device {
 public:
  /** No device. */
  CUDALOAD_LOCAL Device() = default;
  /** Refers to a raw handle. Use at() for an index that has not been checked. */
  CUDALOAD_LOCAL constexpr explicit Device(CUdevice device) noexcept : device_(device) {}

  /** How many devices there are. Calls `cuInit`, and so reports a missing driver or GPU. */
  [[nodiscard]] CUDALOAD_LOCAL static int count(Caller caller = Caller::here()) {
    int count = 0;
    return CUDALOAD_CALL(cuInit(0)) && CUDALOAD_CALL(cuDeviceGetCount(&count)) ? count : 0;
  }
  /** The device with that index. Calls `cuInit`. */
  [[nodiscard]] CUDALOAD_LOCAL static Device at(int index, Caller caller = Caller::here()) {
    CUdevice device = 0;
    const bool found = CUDALOAD_CALL(cuInit(0)) &&
                       CUDALOAD_CALL(cuDeviceGet(&device, index), {"Index ", index, "."});
    return found ? Device(device) : Device();
  }
  /** The device of this thread's current context. It is an error if there is none. */
  [[nodiscard]] CUDALOAD_LOCAL static Device current(Caller caller = Caller::here()) {
    CUdevice device = 0;
    return CUDALOAD_CALL(cuCtxGetDevice(&device)) ? Device(device) : Device();
  }

  /** The raw handle, which is also cudart's number for the device. */
  [[nodiscard]] CUDALOAD_LOCAL constexpr CUdevice get() const noexcept { return device_; }
  /** The raw handle. */
  CUDALOAD_LOCAL constexpr operator CUdevice() const noexcept { return device_; }
  /** Whether this is a device. */
  CUDALOAD_LOCAL constexpr explicit operator bool() const noexcept { return device_ >= 0; }

  /** Any of the driver's attributes. */
  [[nodiscard]] CUDALOAD_LOCAL int attribute(CUdevice_attribute which,
                                             Caller caller = Caller::here()) const {
    int value = 0;
    CUDALOAD_CALL(cuDeviceGetAttribute(&value, which, device_),
                  {"Attribute ", static_cast<int>(which), " of device ", device_, "."});
    return value;
  }
  /** The product's name. */
  [[nodiscard]] CUDALOAD_LOCAL std::string name(Caller caller = Caller::here()) const {
    std::array<char, 256> name{};
    CUDALOAD_CALL(cuDeviceGetName(name.data(), static_cast<int>(name.size()) - 1, device_));
    return {name.data()};
  }
  /** Such as "GPU-5b1c0e2a-77d4-4f0b-9c3e-0a1b2c3d4e5f". A MIG instance has its own. */
  [[nodiscard]] CUDALOAD_LOCAL std::string uuid(Caller caller = Caller::here()) const {
    CUuuid uuid{};
    if (!CUDALOAD_CALL(cuDeviceGetUuid_v2(&uuid, device_))) return {};
    std::string text{"GPU"};
    for (std::size_t i = 0; i < sizeof uuid.bytes; ++i) {
      std::array<char, 3> digits{};
      std::snprintf(digits.data(), digits.size(), "%02x",
                    static_cast<unsigned char>(uuid.bytes[i]));
      const bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
      text += detail::join({starts_group ? "-" : "", digits.data()});
    }
    return text;
  }
  /** Such as "0000:65:00.0". */
  [[nodiscard]] CUDALOAD_LOCAL std::string pci_bus_id(Caller caller = Caller::here()) const {
    std::array<char, 32> id{};
    CUDALOAD_CALL(cuDeviceGetPCIBusId(id.data(), static_cast<int>(id.size()) - 1, device_));
    return {id.data()};
  }
  /** Such as 86 for 8.6, as in "sm_86". */
  [[nodiscard]] CUDALOAD_LOCAL int compute_capability(Caller caller = Caller::here()) const {
    const int tens = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, caller);
    return 10 * tens + attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, caller);
  }
  /** Its memory in bytes. ContextView::memory_info() also tells how much is free. */
  [[nodiscard]] CUDALOAD_LOCAL std::size_t total_memory(Caller caller = Caller::here()) const {
    std::size_t bytes = 0;
    CUDALOAD_CALL(cuDeviceTotalMem(&bytes, device_));
    return bytes;
  }
  /** Whether its kernels can use a MappedBuffer. */
  [[nodiscard]] CUDALOAD_LOCAL bool can_map_host_memory(Caller caller = Caller::here()) const {
    return attribute(CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, caller) != 0;
  }
  /** Whether its kernels can be given access to `peer`'s memory. The reverse may differ. */
  [[nodiscard]] CUDALOAD_LOCAL bool can_access_peer(Device peer,
                                                    Caller caller = Caller::here()) const {
    int can = 0;
    return CUDALOAD_CALL(cuDeviceCanAccessPeer(&can, device_, peer)) && can != 0;
  }
  /** The common properties together. */
  [[nodiscard]] CUDALOAD_LOCAL DeviceProperties properties(Caller caller = Caller::here()) const {
    return {
        name(caller),
        uuid(caller),
        pci_bus_id(caller),
        compute_capability(caller),
        total_memory(caller),
        attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, caller),
        attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, caller),
        attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, caller),
        attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE, caller),
        attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED, caller) != 0,
        can_map_host_memory(caller),
        attribute(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, caller) != 0,
        attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, caller) != 0,
        attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, caller) == CU_COMPUTEMODE_PROHIBITED,
        attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, caller) == CU_COMPUTEMODE_EXCLUSIVE_PROCESS};
  }

 private:
  CUdevice device_ = CU_DEVICE_INVALID;
};

/** Every device, in the driver's order: `for (const Device device : devices())`. Calls `cuInit`. */
[[nodiscard]] CUDALOAD_LOCAL inline List<Device> devices(Caller caller = Caller::here()) {
  return {nullptr, static_cast<std::size_t>(Device::count(caller)),
          [](const cudaload_status* /*status*/, std::size_t index) {
            // A handle is its device's index; cudart's numbers rely on that.
            return Device(static_cast<CUdevice>(index));
          }};
}

CUDALOAD_END_NAMESPACE
