// Reserving addresses, creating memory, and mapping one onto the other.
#include "sim/model/virtual_memory.hpp"

#include <algorithm>

#include "sim/api/define.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/model/queue.hpp"

namespace cudaload::sim::api {
namespace {

using MemoryHandle = CUmemGenericAllocationHandle;

void require_granules(Call& call, std::size_t value, const char* what) {
  if (value != 0 && value % granularity == 0) return;
  call.invalid(compose("{} must be a multiple of {}, and not zero.", what, granularity));
}

const Ref<Device>& device_for(Call& call, const CUmemAllocationProp* given) {
  const CUmemAllocationProp& properties = call.at(given);
  call.require(value_of(properties.type) == CU_MEM_ALLOCATION_TYPE_PINNED,
               "the allocation type is not CU_MEM_ALLOCATION_TYPE_PINNED.");
  if (value_of(properties.location.type) > CU_MEM_LOCATION_TYPE_DEVICE)
    call.not_modelled("virtual memory on the host");
  const Ref<Device>& device = call.device(properties.location);
  if (device->attribute(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED) == 0)
    throw Failure{CUDA_ERROR_NOT_SUPPORTED};
  return device;
}

// A mapping keeps the memory after its last release, but not the handle.
Ref<Physical> memory_of(Call& call, MemoryHandle handle) {
  Ref<Physical> memory = call.get<Physical>(pointer_to(handle), CUDA_ERROR_INVALID_VALUE);
  if (memory->users != 0) return memory;
  call.violation(
      CUDA_ERROR_INVALID_VALUE,
      call.releases == Releases::handle ? CUDALOAD_SIM_DOUBLE_FREE : CUDALOAD_SIM_USE_AFTER_FREE,
      compose("an earlier cuMemRelease released {}.", *memory));
}

// Programs ask in order to learn what an address is, so an unknown one is no finding.
const Block& mapping_at(const Call& call, Address address) {
  const Block* block = live_block(call.state, address);
  if (block == nullptr || !block->physical) throw Failure{CUDA_ERROR_INVALID_VALUE};
  return *block;
}

}  // namespace

CUDALOAD_MODEL(cuMemGetAllocationGranularity, Call& call, std::size_t* out,
               const CUmemAllocationProp* properties, unsigned option) {
  device_for(call, properties);
  call.require(option <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED, "there is no such granularity.");
  call.at(out) = granularity;
}

// The address is only a wish, which a driver need not grant.
CUDALOAD_MODEL(cuMemAddressReserve, Call& call, CUdeviceptr* out, std::size_t bytes,
               std::size_t alignment, CUdeviceptr /*wish*/, unsigned long long flags) {
  CUdeviceptr& address = call.at(out);
  require_granules(call, bytes, "the size");
  call.require((alignment & (alignment - 1)) == 0, "the alignment is not a power of two.");
  call.require(flags == 0, "the flags must be zero.");
  address = reserve(call, bytes, alignment)->address;
}

CUDALOAD_RELEASE(cuMemAddressFree, virtual_range, Call& call, CUdeviceptr address,
                 std::size_t bytes) {
  Reservation* reservation = reservation_at(call.state, address);
  if (reservation == nullptr || reservation->address != address || reservation->size != bytes)
    call.invalid(compose("no reservation has {} bytes at {:#x}.", bytes, address));
  for (const auto& [start, mapping] : reservation->mappings) {
    if (mapping->can_leak) call.invalid(compose("{} are still mapped.", *mapping));
  }
  // Their unmapping was made to fail.
  if (!reservation->mappings.empty()) throw Failure{CUDA_ERROR_INVALID_VALUE};
  end(call.state, shared(*reservation), call.site.name);
}

CUDALOAD_MODEL(cuMemCreate, Call& call, MemoryHandle* out, std::size_t bytes,
               const CUmemAllocationProp* properties, unsigned long long flags) {
  MemoryHandle& handle = call.at(out);
  const Ref<Device>& device = device_for(call, properties);
  require_granules(call, bytes, "the size");
  call.require(flags == 0, "the flags must be zero.");
  claim(call.state, *device, bytes);
  const Ref<Physical> memory = call.add<Physical>(device);
  memory->size = bytes;
  memory->properties = *properties;
  handle = memory->handle;
}

CUDALOAD_RELEASE(cuMemRelease, handle, Call& call, MemoryHandle handle) {
  const Ref<Physical> memory = memory_of(call, handle);
  if (--memory->users != 0) return;
  memory->can_leak = false;
  if (!memory->mapping) end(call.state, memory, call.site.name);
}

CUDALOAD_MODEL(cuMemRetainAllocationHandle, Call& call, MemoryHandle* out, const void* address) {
  Physical& memory = *mapping_at(call, number_of(address)).physical;
  call.at(out) = memory.handle;
  ++memory.users;
  memory.can_leak = true;
}

CUDALOAD_MODEL(cuMemGetAllocationPropertiesFromHandle, Call& call, CUmemAllocationProp* out,
               MemoryHandle handle) {
  call.at(out) = memory_of(call, handle)->properties;
}

CUDALOAD_MODEL(cuMemMap, Call& call, CUdeviceptr address, std::size_t bytes, std::size_t offset,
               MemoryHandle handle, unsigned long long flags) {
  const Ref<Physical> memory = memory_of(call, handle);
  require_granules(call, address, "the address");
  call.require(flags == 0, "the flags must be zero.");
  call.require(offset == 0 && bytes == memory->size, "a mapping takes all of a handle's memory.",
               CUDA_ERROR_NOT_SUPPORTED);
  const auto others = mappings_in(call, address, bytes);
  if (!others.empty()) call.invalid(compose("the range overlaps {}.", *others.front()));
  map(call, address, memory);
}

CUDALOAD_RELEASE(cuMemUnmap, virtual_range, Call& call, CUdeviceptr address, std::size_t bytes) {
  if (mappings_in(call, address, bytes).empty()) return;
  wait_for(call.state, call.lock, pending_in(call.state, call.state.contexts));
  for (const Ref<Block>& mapping : mappings_in(call, address, bytes)) unmap(call, mapping);
}

CUDALOAD_MODEL(cuMemSetAccess, Call& call, CUdeviceptr address, std::size_t bytes,
               const CUmemAccessDesc* list, std::size_t count) {
  const auto mappings = mappings_in(call, address, bytes);
  std::size_t mapped = 0;
  for (const Ref<Block>& mapping : mappings) mapped += mapping->size;
  call.require(mapped == bytes, "not all of the range is mapped.");
  call.require(count != 0, "the list is empty.");
  std::map<int, int> access;
  for (std::size_t i = 0; i < count; ++i) {
    const CUmemAccessDesc& each = (&call.at(list))[i];
    const Ref<Device>& device = call.device(each.location);
    const int flags = access[device->ordinal] = value_of(each.flags);
    call.require(flags == CU_MEM_ACCESS_FLAGS_PROT_NONE || flags == CU_MEM_ACCESS_FLAGS_PROT_READ ||
                     flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
                 "there is no such kind of access.");
    const auto is_beyond = [&](const Ref<Block>& mapping) {
      return mapping->device != device && !device->can_reach(*mapping->device);
    };
    if (flags != 0 && std::any_of(mappings.begin(), mappings.end(), is_beyond))
      throw Failure{CUDA_ERROR_INVALID_DEVICE};
  }
  for (const Ref<Block>& mapping : mappings) {
    for (const auto& [device, flags] : access) mapping->access[device] = flags;
  }
}

CUDALOAD_MODEL(cuMemGetAccess, Call& call, unsigned long long* flags, const CUmemLocation* location,
               CUdeviceptr address) {
  put(&call.at(flags), access_of(*call.device(call.at(location)), mapping_at(call, address)));
}

}  // namespace cudaload::sim::api
