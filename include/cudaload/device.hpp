/** @file
 *  Devices and their properties. All of it is thread-safe, and reports failures as error.hpp says.
 */
#pragma once

#include <cudaload/error.hpp>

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
};

/** One GPU. It converts to `CUdevice`, and compares as that does. */
class Device {
 public:
  /** No device. */
  Device() = default;
  /** Refers to a raw handle. Use at() for an index that has not been checked. */
  constexpr explicit Device(CUdevice device) noexcept : device_(device) {}

  /** How many devices there are. Calls `cuInit`, and so reports a missing driver or GPU. */
  [[nodiscard]] static int count() {
    int count = 0;
    return CUDALOAD_CHECK(cuInit(0)) && CUDALOAD_CHECK(cuDeviceGetCount(&count)) ? count : 0;
  }
  /** The device with that index. Calls `cuInit`. */
  [[nodiscard]] static Device at(int index) {
    CUdevice device = 0;
    const bool found = CUDALOAD_CHECK(cuInit(0)) &&
                       CUDALOAD_CHECK(cuDeviceGet(&device, index), {"Index ", index, "."});
    return found ? Device(device) : Device();
  }
  /** The device of this thread's current context. It is an error if there is none. */
  [[nodiscard]] static Device current() {
    CUdevice device = 0;
    return CUDALOAD_CHECK(cuCtxGetDevice(&device)) ? Device(device) : Device();
  }

  /** The raw handle, which is also cudart's number for the device. */
  [[nodiscard]] constexpr CUdevice get() const noexcept { return device_; }
  /** The raw handle. */
  constexpr operator CUdevice() const noexcept { return device_; }
  /** Whether this is a device. */
  constexpr explicit operator bool() const noexcept { return device_ >= 0; }

  /** Any of the driver's attributes. */
  [[nodiscard]] int attribute(CUdevice_attribute which) const {
    int value = 0;
    CUDALOAD_CHECK(cuDeviceGetAttribute(&value, which, device_),
                   {"Attribute ", static_cast<int>(which), " of device ", device_, "."});
    return value;
  }
  /** The product's name. */
  [[nodiscard]] std::string name() const {
    std::array<char, 256> name{};
    CUDALOAD_CHECK(cuDeviceGetName(name.data(), static_cast<int>(name.size()) - 1, device_));
    return {name.data()};
  }
  /** Such as "GPU-5b1c0e2a-77d4-4f0b-9c3e-0a1b2c3d4e5f". A MIG instance has its own. */
  [[nodiscard]] std::string uuid() const {
    CUuuid uuid{};
    if (!CUDALOAD_CHECK(cuDeviceGetUuid_v2(&uuid, device_))) return {};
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
  [[nodiscard]] std::string pci_bus_id() const {
    std::array<char, 32> id{};
    CUDALOAD_CHECK(cuDeviceGetPCIBusId(id.data(), static_cast<int>(id.size()) - 1, device_));
    return {id.data()};
  }
  /** Such as 86 for 8.6, as in "sm_86". */
  [[nodiscard]] int compute_capability() const {
    const int tens = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    return 10 * tens + attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  }
  /** Its memory in bytes. ContextView::memory_info() also tells how much is free. */
  [[nodiscard]] std::size_t total_memory() const {
    std::size_t bytes = 0;
    CUDALOAD_CHECK(cuDeviceTotalMem(&bytes, device_));
    return bytes;
  }
  /** Whether its kernels can use a MappedBuffer. */
  [[nodiscard]] bool can_map_host_memory() const {
    return attribute(CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY) != 0;
  }
  /** Whether its kernels can be given access to `peer`'s memory. The reverse may differ. */
  [[nodiscard]] bool can_access_peer(Device peer) const {
    int can = 0;
    return CUDALOAD_CHECK(cuDeviceCanAccessPeer(&can, device_, peer)) && can != 0;
  }
  /** The common properties together. */
  [[nodiscard]] DeviceProperties properties() const {
    return {name(),
            uuid(),
            pci_bus_id(),
            compute_capability(),
            total_memory(),
            attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
            attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
            attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
            attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
            attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0,
            can_map_host_memory(),
            attribute(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY) != 0,
            attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) != 0,
            attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_PROHIBITED};
  }

 private:
  CUdevice device_ = CU_DEVICE_INVALID;
};

/** Every device, in the driver's order: `for (const Device device : devices())`. Calls `cuInit`. */
[[nodiscard]] inline List<Device> devices() {
  return {nullptr, static_cast<std::size_t>(Device::count()),
          [](const cudaload_status* /*status*/, std::size_t index) {
            // A handle is its device's index; cudart's numbers rely on that.
            return Device(static_cast<CUdevice>(index));
          }};
}

CUDALOAD_END_NAMESPACE
