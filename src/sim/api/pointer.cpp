// What the driver knows of an address.
#include "sim/api/define.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/virtual_memory.hpp"

namespace cudaload::sim::api {
namespace {

// A null block is the program's own memory, which has an answer only in a list of attributes.
void put_attribute(Call& call, void* out, int attribute, const Block* known, Address address) {
  call.require(out != nullptr, "the pointer for the result is null.");
  const Block none;
  const Block& block = known != nullptr ? *known : none;
  const auto flag = [&](bool value) { put_bytes(out, value ? 1U : 0U); };
  const Reservation* range = block.physical ? reservation_at(call.state, address) : nullptr;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return put_bytes(out, block.context ? block.context->handle : 0);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      if (known == nullptr) return flag(false);
      return put_bytes(out, block.on_host() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return put_bytes(out, known != nullptr ? address : 0);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return put_bytes(out, known != nullptr && block.only_on_device() ? 0 : address);
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS: return flag(block.sync_memops);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID: return put_bytes(out, block.id);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: return flag(block.kind == Memory::managed);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return put_bytes(out, block.device ? block.device->ordinal : CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return put_bytes(out, range != nullptr ? range->address : block.address);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return put_bytes(out, range != nullptr ? range->size : block.size);
    case CU_POINTER_ATTRIBUTE_MAPPED: return flag(known != nullptr);
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE: return flag(false);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      return put_bytes(out, block.pool ? block.pool->handle : 0);
    default: break;
  }
  constexpr int last_pointer_attribute = 31;
  call.require(attribute > 0 && attribute <= last_pointer_attribute, "there is no such attribute.");
  call.not_modelled(compose("pointer attribute {}", attribute));
}

// Programs ask in order to learn what an address is, so an unknown one is no finding.
Block& known_block(const Call& call, Address address, CUresult otherwise) {
  Block* block = live_block(call.state, address);
  if (block == nullptr) throw Failure{otherwise};
  return *block;
}

}  // namespace

CUDALOAD_MODEL(cuPointerGetAttribute, Call& call, void* out, int attribute, CUdeviceptr address) {
  const Block& block = known_block(call, address, CUDA_ERROR_INVALID_VALUE);
  if (attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER && block.only_on_device()) {
    throw Failure{CUDA_ERROR_INVALID_VALUE};
  }
  put_attribute(call, out, attribute, &block, address);
}

CUDALOAD_MODEL(cuPointerGetAttributes, Call& call, unsigned count, const int* attributes,
               void** out, CUdeviceptr address) {
  call.require(count != 0 && attributes != nullptr && out != nullptr, "the lists are empty.");
  const Block* block = live_block(call.state, address);
  for (unsigned i = 0; i < count; ++i) put_attribute(call, out[i], attributes[i], block, address);
}

CUDALOAD_MODEL(cuPointerSetAttribute, Call& call, const unsigned* value, int attribute,
               CUdeviceptr address) {
  call.require(attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, "that attribute cannot be set.");
  resolve(call, address, 1, Side::device, "the address")->sync_memops = call.at(value) != 0;
}

CUDALOAD_MODEL(cuMemGetAddressRange_v2, Call& call, CUdeviceptr* base, std::size_t* size,
               CUdeviceptr address) {
  call.context();
  const Block& block = known_block(call, address, CUDA_ERROR_NOT_FOUND);
  put(base, block.address);
  put(size, block.size);
}

}  // namespace cudaload::sim::api
