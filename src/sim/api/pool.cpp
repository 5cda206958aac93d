// Stream-ordered memory and its pools.
#include "sim/api/define.hpp"
#include "sim/model/capture.hpp"
#include "sim/model/graph_memory.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/model/submit.hpp"

namespace cudaload::sim::api {
namespace {

/// CUmemPoolProps. An old cuda.h has the size among its reserved bytes.
struct Properties {
  int allocation_type;
  int handle_types;
  int location_type;
  int device;
  const void* security;
  std::size_t max_size;
};

Ref<Pool> make_pool(Call& call, const Ref<Device>& device) {
  if (device->attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) == 0) {
    throw Failure{CUDA_ERROR_NOT_SUPPORTED};
  }
  Ref<Pool> pool = call.add<Pool>(device);
  call.state.heap.pools.insert(pool);
  return pool;
}

Ref<Pool> default_pool(Call& call, const Ref<Device>& device) {
  if (!device->default_pool) {
    device->default_pool = make_pool(call, device);
    device->default_pool->can_leak = false;
  }
  return device->default_pool;
}

Ref<Pool> current_pool(Call& call, const Ref<Device>& device) {
  return device->current_pool ? device->current_pool : default_pool(call, device);
}

Ref<Pool> pool_of(Call& call, CUmemoryPool handle) {
  return call.get<Pool>(handle, CUDA_ERROR_INVALID_VALUE);
}

void allocate_from(Call& call, CUdeviceptr* out, std::size_t bytes, const Ref<Pool>& pool,
                   const Ref<Stream>& stream) {
  CUdeviceptr& address = call.at(out);
  if (!stream->capture) {
    forbid_unless_relaxed(call);
  } else if (stream->capture->is_spoiled) {
    throw Failure{CUDA_ERROR_STREAM_CAPTURE_INVALIDATED};
  }
  address = 0;
  if (bytes == 0) return;
  const Allocate work = stream->capture ? allocate_for_graph(call, pool->device, bytes)
                                        : Allocate{allocate(call, pool, bytes)};
  submit(call, stream, work);
  address = work.block->address;
}

int* policy(Pool& pool, int attribute) {
  const auto index =
      static_cast<std::size_t>(attribute) - CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES;
  return index < pool.reuse_policies.size() ? &pool.reuse_policies[index] : nullptr;
}

std::uint64_t& amount(Call& call, Pool& pool, int attribute) {
  switch (attribute) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: return pool.threshold;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT: return pool.reserved;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH: return pool.reserved_high;
    case CU_MEMPOOL_ATTR_USED_MEM_CURRENT: return pool.used;
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH: return pool.used_high;
    default: call.invalid(compose("there is no pool attribute {}.", attribute));
  }
}

}  // namespace

CUDALOAD_MODEL(cuDeviceGetDefaultMemPool, Call& call, CUmemoryPool* out, CUdevice device) {
  put_handle(call.at(out), *default_pool(call, call.device(device)));
}

CUDALOAD_MODEL(cuDeviceGetMemPool, Call& call, CUmemoryPool* out, CUdevice device) {
  put_handle(call.at(out), *current_pool(call, call.device(device)));
}

CUDALOAD_MODEL(cuDeviceSetMemPool, Call& call, CUdevice device, CUmemoryPool handle) {
  const Ref<Pool> pool = pool_of(call, handle);
  if (pool->device != call.device(device))
    call.invalid(compose("{} is not of device {}.", *pool, device));
  pool->device->current_pool = pool;
}

CUDALOAD_MODEL(cuMemPoolCreate, Call& call, CUmemoryPool* out, const void* given) {
  CUmemoryPool& handle = call.at(out);
  Properties properties{};
  std::memcpy(&properties, &call.at(static_cast<const char*>(given)), sizeof properties);
  call.require(properties.allocation_type > 0 && properties.location_type > 0,
               "the pool has no allocation type or no location.");
  if (properties.allocation_type != CU_MEM_ALLOCATION_TYPE_PINNED || properties.handle_types != 0 ||
      properties.location_type != CU_MEM_LOCATION_TYPE_DEVICE) {
    call.not_modelled("pools of host or managed memory, or pools that can be exported");
  }
  call.require(static_cast<std::size_t>(properties.device) < call.state.devices.size(),
               "the location is no device.");
  const Ref<Pool> pool = make_pool(call, call.device(properties.device));
  pool->max_size = properties.max_size;
  put_handle(handle, *pool);
}

CUDALOAD_RELEASE(cuMemPoolDestroy, handle, Call& call, CUmemoryPool handle) {
  const Ref<Pool> pool = pool_of(call, handle);
  call.require(pool != pool->device->default_pool, "a default pool cannot be destroyed.");
  end(call.state, pool, call.site.name);
}

CUDALOAD_MODEL(cuMemPoolTrimTo, Call& call, CUmemoryPool handle, std::size_t keep) {
  forbid_unless_relaxed(call);
  trim(call.state, *pool_of(call, handle), keep);
}

CUDALOAD_MODEL(cuMemPoolGetAttribute, Call& call, CUmemoryPool handle, int attribute, char* out) {
  const Ref<Pool> pool = pool_of(call, handle);
  if (const int* allowed = policy(*pool, attribute)) return put_bytes(&call.at(out), *allowed);
  put_bytes(&call.at(out), amount(call, *pool, attribute));
}

CUDALOAD_MODEL(cuMemPoolSetAttribute, Call& call, CUmemoryPool handle, int attribute,
               const char* value) {
  const Ref<Pool> pool = pool_of(call, handle);
  if (int* allowed = policy(*pool, attribute)) {
    std::memcpy(allowed, &call.at(value), sizeof *allowed);
    return;
  }
  std::uint64_t& kept = amount(call, *pool, attribute);
  std::uint64_t wanted = 0;
  std::memcpy(&wanted, &call.at(value), sizeof wanted);
  const bool is_high_mark = &kept == &pool->used_high || &kept == &pool->reserved_high;
  call.require(&kept == &pool->threshold || (is_high_mark && wanted == 0),
               "the attribute cannot be given that value.");
  if (is_high_mark) wanted = &kept == &pool->used_high ? pool->used : pool->reserved;
  kept = wanted;
  call.state.heap.untrimmed.insert(pool);
}

CUDALOAD_MODEL(cuMemPoolSetAccess, Call& call, CUmemoryPool handle, const CUmemAccessDesc* list,
               std::size_t count) {
  const Ref<Pool> pool = pool_of(call, handle);
  std::set<int> peers = pool->peers;
  for (std::size_t i = 0; i < count; ++i) {
    const CUmemAccessDesc& access = (&call.at(list))[i];
    const Device& device = *call.device(access.location);
    const bool grants = access.flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    call.require(grants || access.flags == CU_MEM_ACCESS_FLAGS_PROT_NONE,
                 "access to a pool is either full or none.");
    const bool is_own = &device == pool->device.get();
    if (is_own ? !grants : grants && !device.can_reach(*pool->device)) {
      throw Failure{CUDA_ERROR_INVALID_DEVICE};
    }
    peers.erase(device.ordinal);
    if (grants) peers.insert(device.ordinal);
  }
  pool->peers = std::move(peers);
}

CUDALOAD_MODEL(cuMemPoolGetAccess, Call& call, int* flags, CUmemoryPool handle,
               const CUmemLocation* location) {
  const bool allowed = pool_of(call, handle)->serves(*call.device(call.at(location)));
  call.at(flags) = allowed ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_NONE;
}

CUDALOAD_MODEL(cuMemAllocAsync, Call& call, CUdeviceptr* out, std::size_t bytes, CUstream handle) {
  const Ref<Stream> stream = call.stream(handle);
  allocate_from(call, out, bytes, current_pool(call, stream->device), stream);
}

CUDALOAD_MODEL(cuMemAllocFromPoolAsync, Call& call, CUdeviceptr* out, std::size_t bytes,
               CUmemoryPool pool, CUstream handle) {
  const Ref<Stream> stream = call.stream(handle);
  allocate_from(call, out, bytes, pool_of(call, pool), stream);
}

CUDALOAD_RELEASE(cuMemFreeAsync, address, Call& call, CUdeviceptr address, CUstream handle) {
  const Ref<Stream> stream = call.stream(handle);
  if (address == 0) return;
  const Ref<Block> block = block_to_release(
      call, address, {Memory::pooled, Memory::graph, Memory::device, Memory::managed});
  call.require(block->kind != Memory::managed, "managed memory is freed by cuMemFree.",
               CUDA_ERROR_NOT_SUPPORTED);
  if (!stream->capture) forbid_unless_relaxed(call);
  submit(call, stream, Free{block});
}

}  // namespace cudaload::sim::api
