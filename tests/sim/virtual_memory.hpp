// Virtual memory of device 0, in granules.
#pragma once

#include "sim/support.hpp"

namespace test {

constexpr std::size_t granule = std::size_t{2} << 20U;

inline CUmemAllocationProp device_memory() {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  return properties;
}

inline CUdeviceptr reserve(std::size_t granules) {
  return get(cuMemAddressReserve, granules * granule, 0, 0, 0);
}

inline CUmemGenericAllocationHandle create(std::size_t granules) {
  const CUmemAllocationProp properties = device_memory();
  return get(cuMemCreate, granules * granule, &properties, 0);
}

inline CUresult allow(CUdeviceptr address, std::size_t granules,
                      CUmemAccess_flags flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE) {
  const CUmemAccessDesc access{device_memory().location, flags};
  return cuMemSetAccess(address, granules * granule, &access, 1);
}

}  // namespace test
