// The structures of nvml.h that the adapters and the simulator read or write.
#pragma once

#include <array>

#include "catalogs/abi.hpp"

namespace cudaload::catalogs::nvml {

struct FirstProcess {  // nvmlProcessInfo_v1_t
  U32 pid;
  U64 bytes;
};

struct Process {  // nvmlProcessInfo_v2_t
  U32 pid;
  U64 bytes;
  U32 gpu_instance;
  U32 compute_instance;
};

/// What the `_v3` functions of releases 535.43 to 535.86 write in place of a Process.
struct WideProcess {
  Process process;
  U64 protected_bytes;
};

struct FirstMemory {  // nvmlMemory_t
  U64 total, free, used;
};

struct Memory {  // nvmlMemory_v2_t
  U32 version;
  U64 total, reserved, free, used;
};

struct Temperature {  // nvmlTemperature_v1_t
  U32 version;
  U32 sensor;
  I32 degrees;
};

struct UuidQuery {  // nvmlUUID_v1_t
  static constexpr U32 as_text = 1;
  static constexpr U32 as_bytes = 2;

  U32 version;
  U32 type;
  std::array<char, 41> value;
};

struct Pci {  // nvmlPciInfo_t
  std::array<char, 16> short_id;
  U32 domain, bus, device, device_id, subsystem_id;
  std::array<char, 32> id;
};

/// What a caller writes into a structure's first member.
template <typename Structure>
constexpr U32 version_of(U32 number) {
  return U32{sizeof(Structure)} | number << 24U;
}

}  // namespace cudaload::catalogs::nvml
