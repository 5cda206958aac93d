// Allocating, registering and freeing the memory that a context owns.
#include "sim/api/define.hpp"
#include "sim/model/capture.hpp"
#include "sim/model/graph_memory.hpp"
#include "sim/model/hazards.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/queue.hpp"

namespace cudaload::sim::api {
namespace {

constexpr std::size_t pitch_alignment = 512;

void require_feature(const Context& context, int attribute) {
  if (context.device->attribute(attribute) == 0) throw Failure{CUDA_ERROR_NOT_SUPPORTED};
}

// Freeing waits for the work of the memory's context, if it has one. Another thread may free it
// meanwhile.
void release(Call& call, Address address, std::initializer_list<Memory> kinds) {
  const Ref<Context> owner = block_to_release(call, address, kinds)->context;
  forbid_unless_relaxed(call);
  if (owner) wait_for(call.state, call.lock, pending_in(call.state, {owner.get()}));
  const Ref<Block> block = block_to_release(call, address, kinds);
  if (!owner && block->end_number == 0) check_idle(call.state, call.site.name, *block);
  give_up(call, block);
}

const Block& host_block(Call& call, const void* pointer) {
  call.context();
  const Block* block = live_block(call.state, number_of(pointer));
  if (block == nullptr || !block->on_host()) throw Failure{CUDA_ERROR_INVALID_VALUE};
  return *block;
}

void check_managed(Call& call, Address address, std::size_t bytes) {
  call.require(bytes != 0, "the range is empty.");
  const Block& block = *resolve(call, address, bytes, Side::device, "the range");
  if (block.kind != Memory::managed)
    call.invalid(compose("the range is in {}, not managed.", block));
}

void check_destination(const Call& call, CUdevice device) {
  if (device != CU_DEVICE_CPU &&
      call.device(device)->attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) == 0) {
    throw Failure{CUDA_ERROR_INVALID_DEVICE};
  }
}

}  // namespace

CUDALOAD_MODEL(cuMemGetInfo_v2, Call& call, std::size_t* free, std::size_t* total) {
  const Ref<Device> device = call.context()->device;
  put(free, free_bytes(call.state, *device));
  put(total, device->capacity);
}

CUDALOAD_MODEL(cuMemAlloc_v2, Call& call, CUdeviceptr* out, std::size_t bytes) {
  const Ref<Context> context = call.context();
  CUdeviceptr& address = call.at(out);
  call.require(bytes != 0, "the size is zero.");
  forbid_unless_relaxed(call);
  address = allocate(call, context, Memory::device, bytes)->address;
}

CUDALOAD_MODEL(cuMemAllocPitch_v2, Call& call, CUdeviceptr* out, std::size_t* out_pitch,
               std::size_t width, std::size_t height, unsigned element) {
  call.context();
  std::size_t& pitch = call.at(out_pitch);
  call.require(element == 4 || element == 8 || element == 16, "an element has 4, 8 or 16 bytes.");
  const std::size_t rounded =
      capped_sum(width, pitch_alignment - 1) / pitch_alignment * pitch_alignment;
  model_cuMemAlloc_v2(call, out, capped_product(rounded, height));
  pitch = rounded;
}

CUDALOAD_MODEL(cuMemAllocManaged, Call& call, CUdeviceptr* out, std::size_t bytes, unsigned flags) {
  const Ref<Context> context = call.context();
  CUdeviceptr& address = call.at(out);
  require_feature(*context, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY);
  call.require(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST,
               "the flags must be CU_MEM_ATTACH_GLOBAL or CU_MEM_ATTACH_HOST.");
  call.require(bytes != 0, "the size is zero.");
  forbid_unless_relaxed(call);
  address = allocate(call, context, Memory::managed, bytes)->address;
}

CUDALOAD_RELEASE(cuMemFree_v2, address, Call& call, CUdeviceptr address) {
  if (address != 0)
    release(call, address, {Memory::device, Memory::managed, Memory::pooled, Memory::graph});
}

CUDALOAD_MODEL(cuMemHostAlloc, Call& call, void** out, std::size_t bytes, unsigned flags) {
  const Ref<Context> context = call.context();
  void*& pointer = call.at(out);
  call.require_flags(
      flags, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED);
  if ((flags & CU_MEMHOSTALLOC_DEVICEMAP) != 0) {
    require_feature(*context, CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY);
  }
  pointer = nullptr;
  if (bytes == 0) return;
  forbid_unless_relaxed(call);
  const Ref<Block> block = allocate(call, context, Memory::pinned, bytes);
  block->flags = flags;
  pointer = pointer_to(block->address);
}

CUDALOAD_MODEL(cuMemAllocHost_v2, Call& call, void** out, std::size_t bytes) {
  model_cuMemHostAlloc(call, out, bytes, 0);
}

CUDALOAD_RELEASE(cuMemFreeHost, address, Call& call, void* pointer) {
  if (pointer != nullptr) release(call, number_of(pointer), {Memory::pinned});
}

CUDALOAD_MODEL(cuMemHostRegister_v2, Call& call, void* pointer, std::size_t bytes, unsigned flags) {
  const Ref<Context> context = call.context();
  require_feature(*context, CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED);
  call.require(pointer != nullptr && bytes != 0, "the range is null or empty.");
  call.require_flags(flags, CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP |
                                CU_MEMHOSTREGISTER_IOMEMORY | CU_MEMHOSTREGISTER_READ_ONLY);
  if ((flags & CU_MEMHOSTREGISTER_IOMEMORY) != 0) call.not_modelled("I/O memory");
  if ((flags & CU_MEMHOSTREGISTER_READ_ONLY) != 0) {
    require_feature(*context, CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED);
  }
  forbid_unless_relaxed(call);
  register_memory(call, context, number_of(pointer), bytes)->flags =
      flags & CU_MEMHOSTREGISTER_PORTABLE;
}

CUDALOAD_RELEASE(cuMemHostUnregister, address, Call& call, void* pointer) {
  constexpr CUresult code = CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
  const Address address = number_of(&call.at(static_cast<char*>(pointer)));
  if (live_block(call.state, address) == nullptr) {
    if (const Block* block = ended_block(call.state, address)) {
      call.violation(code, stale_use(call.site.name, *block, true));
    }
    call.invalid(compose("{:#x} is not registered.", address), code);
  }
  release(call, address, {Memory::registered});
}

CUDALOAD_MODEL(cuMemHostGetDevicePointer_v2, Call& call, CUdeviceptr* out, void* pointer,
               unsigned flags) {
  call.require_flags(flags, 0);
  host_block(call, pointer);
  require_feature(*call.context(), CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY);
  call.at(out) = number_of(pointer);
}

// With unified addressing, all pinned memory is mapped.
CUDALOAD_MODEL(cuMemHostGetFlags, Call& call, unsigned* flags, void* pointer) {
  call.at(flags) = host_block(call, pointer).flags | CU_MEMHOSTALLOC_DEVICEMAP;
}

// Advice and prefetching are hints, which change no data. Their arguments are still checked.
CUDALOAD_MODEL(cuMemAdvise, Call& call, CUdeviceptr address, std::size_t bytes, int advice,
               CUdevice device) {
  call.context();
  check_managed(call, address, bytes);
  call.require(advice >= CU_MEM_ADVISE_SET_READ_MOSTLY && advice <= CU_MEM_ADVISE_UNSET_ACCESSED_BY,
               "there is no such advice.");
  if (advice == CU_MEM_ADVISE_SET_PREFERRED_LOCATION || advice >= CU_MEM_ADVISE_SET_ACCESSED_BY) {
    check_destination(call, device);
  }
}

CUDALOAD_MODEL(cuMemPrefetchAsync, Call& call, CUdeviceptr address, std::size_t bytes,
               CUdevice device, CUstream stream) {
  forbid_in_capture(call, *call.stream(stream));
  check_managed(call, address, bytes);
  check_destination(call, device);
}

}  // namespace cudaload::sim::api
