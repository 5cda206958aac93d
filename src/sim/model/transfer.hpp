// Copies and fills: their checks as they are described, and the moving of their bytes.
#pragma once

#include "sim/model/call.hpp"
#include "sim/model/work.hpp"

namespace cudaload::sim::model {

inline Place on_device(Address address) { return {address, CU_MEMORYTYPE_DEVICE}; }
inline Place unified(Address address) { return {address, CU_MEMORYTYPE_UNIFIED}; }
inline Place on_host(const void* pointer) { return {number_of(pointer), CU_MEMORYTYPE_HOST}; }

inline bool is_empty(const Extent& extent) {
  return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

template <typename Visit>
void for_each_row(const Extent& extent, Visit visit) {
  for (std::size_t z = 0; z < extent.depth; ++z) {
    for (std::size_t y = 0; y < extent.height; ++y) visit(y, z);
  }
}

/// Whether a blocking call has been told always to wait for its work on this memory.
inline bool always_waits(const Context& context, const Place& place) {
  constexpr unsigned sync_memops = 0x80;  // CU_CTX_SYNC_MEMOPS, which an old cuda.h lacks.
  return (context.flags & sync_memops) != 0 || (place.block && place.block->sync_memops);
}

/// These find the memory at each end, unless the extent is empty. What is out of bounds or not live
/// ends the call.
Copy describe_copy(Call& call, Place to, Place from, Extent extent);
Copy describe_copy(Call& call, const CUDA_MEMCPY3D& shape);
Fill describe_fill(Call& call, const CUDA_MEMSET_NODE_PARAMS& shape);

/// Keeps the memory for work that is being submitted. What has been freed ends the call.
void take_hold(Call& call, Copy& copy);
void take_hold(Call& call, Fill& fill);

/// What describes the same work.
CUDA_MEMCPY3D shape_of(const Copy& copy);
CUDA_MEMSET_NODE_PARAMS shape_of(const Fill& fill);

/// The address after the last byte.
Address end_of(const Place& place, const Extent& extent);

void move_bytes(const Copy& copy);
void set_bytes(const Fill& fill);

/// A dense copy of a copy's source, in memory of its own.
Place stage(const Copy& copy);

}  // namespace cudaload::sim::model
