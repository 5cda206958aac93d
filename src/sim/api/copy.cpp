// Copies in one, two and three dimensions, within and between devices.
#include "sim/api/define.hpp"
#include "sim/model/arrays.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/queue.hpp"
#include "sim/ptx/set_bytes.hpp"

namespace cudaload::sim::api {
namespace {

struct Extent {
  std::size_t width;
  std::size_t height = 1;
  std::size_t depth = 1;
};

/// One end of a copy.
struct End {
  Address address;
  Side side;
  std::size_t pitch = 0;
  std::size_t slice = 0;
  std::size_t offset = 0;  ///< Of the first byte, from `address`.
  Ref<void> storage{};
  Ref<ptx::SetBytes> set{};
  Address block_address = 0;

  [[nodiscard]] char* row(std::size_t y, std::size_t z) const {
    return pointer_to(address + offset + z * slice + y * pitch);
  }
  [[nodiscard]] std::size_t in_block(const char* bytes) const {
    return number_of(bytes) - block_address;
  }
};

End on_device(Address address) { return {address, Side::device}; }
End unified(Address address) { return {address, Side::anywhere}; }
End on_host(const void* pointer) { return unified(number_of(pointer)); }

void move_bytes(const End& to, const End& from, Extent extent) {
  for (std::size_t z = 0; z < extent.depth; ++z) {
    for (std::size_t y = 0; y < extent.height; ++y) {
      char* const target = to.row(y, z);
      const char* const source = from.row(y, z);
      std::memmove(target, source, extent.width);
      if (to.set && from.set) {
        to.set->copy(to.in_block(target), *from.set, from.in_block(source), extent.width);
      } else if (to.set) {
        to.set->mark(to.in_block(target), extent.width, true);
      }
    }
  }
}

// Checks the bounds, and returns the block, or null for pageable memory.
const Block* check_bounds(Call& call, End& end, Extent extent, const char* role) {
  const std::size_t last_row = capped_sum(capped_product(extent.depth - 1, end.slice),
                                          capped_product(extent.height - 1, end.pitch));
  const std::size_t span = capped_sum(end.offset, capped_sum(last_row, extent.width));
  Block* block = resolve(call, end.address, span, end.side, role);
  if (block != nullptr) {
    end.set = set_bytes_of(call.state, *block);
    end.block_address = block->address;
  }
  return block;
}

// The program may change pageable memory as soon as the call returns.
End stage(const End& from, Extent extent, std::size_t bytes) {
  const auto copy = std::make_shared<std::vector<char>>(bytes);
  End staged{number_of(copy->data()), Side::anywhere, extent.width, extent.width * extent.height};
  staged.storage = copy;
  move_bytes(staged, from, extent);
  return staged;
}

/// The stream of an asynchronous copy; none for a blocking one.
using Async = std::optional<CUstream>;

void copy(Call& call, End to, End from, Extent extent, Async async = std::nullopt) {
  const Ref<Stream> stream = call.stream(async.value_or(nullptr));
  const std::size_t bytes =
      capped_product(extent.width, capped_product(extent.height, extent.depth));
  if (bytes == 0) return;
  const Block* target = check_bounds(call, to, extent, "the destination");
  const Block* source = check_bounds(call, from, extent, "the source");
  const bool is_first = ahead_of(call.state, stream).empty();
  if (is_first && pace_for(bytes) == Pace::brief) return move_bytes(to, from, extent);

  if (target != nullptr) to.storage = target->storage;
  if (source != nullptr) from.storage = source->storage;
  // Even a blocking copy does not wait if both its ends are in device memory.
  const bool within_devices = target != nullptr && source != nullptr && target->only_on_device() &&
                              source->only_on_device();
  const bool waits = target == nullptr || (!async && !within_devices);
  if (source == nullptr && !waits && !is_first) from = stage(from, extent, bytes);
  const Mark done = submit(call, stream, pace_for(bytes),
                           [to = std::move(to), from = std::move(from), extent](CUresult) {
                             move_bytes(to, from, extent);
                           });
  if (waits) finish(call, *stream->context, {done});
}

/// One end as the structures for 2D and 3D copies give it.
struct Place {
  const CUmemorytype& type;
  const void* host;
  Address device;
  CUarray array;
  std::size_t pitch;
  std::size_t x;
  std::size_t y;
  std::size_t z = 0;
  std::size_t rows = 0;  ///< In each slice.
};

End locate(Call& call, Place place, Extent extent, const char* role) {
  int type = 0;  // The program may have left any value there.
  std::memcpy(&type, &place.type, sizeof type);
  End end = unified(place.device);
  switch (type) {
    case CU_MEMORYTYPE_HOST: end = on_host(place.host); break;
    case CU_MEMORYTYPE_DEVICE: end = on_device(place.device); break;
    case CU_MEMORYTYPE_UNIFIED: break;
    case CU_MEMORYTYPE_ARRAY: {
      const Ref<Block> array = get_array(call, place.array);
      end = on_device(array->address);
      place.pitch = row_bytes(*array->array);
      place.rows = std::max<std::size_t>(array->array->Height, 1);
      break;
    }
    default: call.invalid(compose("{} has no memory type.", role));
  }
  const bool has_slices = extent.depth > 1 || place.z != 0;
  const bool has_rows = has_slices || extent.height > 1 || place.y != 0;
  if ((has_rows || place.pitch != 0) && capped_sum(place.x, extent.width) > place.pitch) {
    call.violation(CUDA_ERROR_INVALID_VALUE, CUDALOAD_SIM_OUT_OF_BOUNDS,
                   compose("{} bytes from column {} do not fit the pitch of {}, {}.", extent.width,
                           place.x, role, place.pitch));
  }
  if (has_slices && capped_sum(place.y, extent.height) > place.rows) {
    call.violation(CUDA_ERROR_INVALID_VALUE, CUDALOAD_SIM_OUT_OF_BOUNDS,
                   compose("{} rows from row {} do not fit the height of {}, {}.", extent.height,
                           place.y, role, place.rows));
  }
  end.pitch = place.pitch;
  end.slice = capped_product(place.pitch, place.rows);
  end.offset = capped_sum(capped_product(place.z, end.slice),
                          capped_sum(capped_product(place.y, place.pitch), place.x));
  return end;
}

template <typename Shape>
void copy_shape(Call& call, const Shape* given, Async async = std::nullopt) {
  call.stream(async.value_or(nullptr));
  const Shape& s = call.at(given);
  Place to{s.dstMemoryType, s.dstHost, s.dstDevice, s.dstArray, s.dstPitch, s.dstXInBytes, s.dstY};
  Place from{s.srcMemoryType, s.srcHost,     s.srcDevice, s.srcArray,
             s.srcPitch,      s.srcXInBytes, s.srcY};
  Extent extent{s.WidthInBytes, s.Height};
  if constexpr (!std::is_same_v<Shape, CUDA_MEMCPY2D>) {
    extent.depth = s.Depth;
    to.z = s.dstZ;
    to.rows = s.dstHeight;
    from.z = s.srcZ;
    from.rows = s.srcHeight;
  }
  if constexpr (std::is_same_v<Shape, CUDA_MEMCPY3D_PEER>) {
    call.context(s.dstContext);
    call.context(s.srcContext);
  }
  if (extent.width == 0 || extent.height == 0 || extent.depth == 0) return;
  const End target = locate(call, to, extent, "the destination");
  copy(call, target, locate(call, from, extent, "the source"), extent, async);
}

End in_array(Call& call, CUarray array, std::size_t offset) {
  End end = on_device(get_array(call, array)->address);
  end.offset = offset;
  return end;
}

// It needs no peer access: without it, a real driver goes through the host.
void copy_peer(Call& call, Address to, CUcontext to_context, Address from, CUcontext from_context,
               std::size_t bytes, Async async) {
  call.context(to_context);
  call.context(from_context);
  copy(call, on_device(to), on_device(from), {bytes}, async);
}

}  // namespace

CUDALOAD_MODEL(cuMemcpy, Call& call, CUdeviceptr to, CUdeviceptr from, std::size_t bytes) {
  copy(call, unified(to), unified(from), {bytes});
}

CUDALOAD_MODEL(cuMemcpyAsync, Call& call, CUdeviceptr to, CUdeviceptr from, std::size_t bytes,
               CUstream stream) {
  copy(call, unified(to), unified(from), {bytes}, stream);
}

CUDALOAD_MODEL(cuMemcpyHtoD_v2, Call& call, CUdeviceptr to, const void* from, std::size_t bytes) {
  copy(call, on_device(to), on_host(from), {bytes});
}

CUDALOAD_MODEL(cuMemcpyHtoDAsync_v2, Call& call, CUdeviceptr to, const void* from,
               std::size_t bytes, CUstream stream) {
  copy(call, on_device(to), on_host(from), {bytes}, stream);
}

CUDALOAD_MODEL(cuMemcpyDtoH_v2, Call& call, void* to, CUdeviceptr from, std::size_t bytes) {
  copy(call, on_host(to), on_device(from), {bytes});
}

CUDALOAD_MODEL(cuMemcpyDtoHAsync_v2, Call& call, void* to, CUdeviceptr from, std::size_t bytes,
               CUstream stream) {
  copy(call, on_host(to), on_device(from), {bytes}, stream);
}

CUDALOAD_MODEL(cuMemcpyDtoD_v2, Call& call, CUdeviceptr to, CUdeviceptr from, std::size_t bytes) {
  copy(call, on_device(to), on_device(from), {bytes});
}

CUDALOAD_MODEL(cuMemcpyDtoDAsync_v2, Call& call, CUdeviceptr to, CUdeviceptr from,
               std::size_t bytes, CUstream stream) {
  copy(call, on_device(to), on_device(from), {bytes}, stream);
}

CUDALOAD_MODEL(cuMemcpyPeer, Call& call, CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
               CUcontext from_context, std::size_t bytes) {
  copy_peer(call, to, to_context, from, from_context, bytes, std::nullopt);
}

CUDALOAD_MODEL(cuMemcpyPeerAsync, Call& call, CUdeviceptr to, CUcontext to_context,
               CUdeviceptr from, CUcontext from_context, std::size_t bytes, CUstream stream) {
  copy_peer(call, to, to_context, from, from_context, bytes, stream);
}

CUDALOAD_MODEL(cuMemcpyHtoA_v2, Call& call, CUarray to, std::size_t offset, const void* from,
               std::size_t bytes) {
  copy(call, in_array(call, to, offset), on_host(from), {bytes});
}

CUDALOAD_MODEL(cuMemcpyAtoH_v2, Call& call, void* to, CUarray from, std::size_t offset,
               std::size_t bytes) {
  copy(call, on_host(to), in_array(call, from, offset), {bytes});
}

CUDALOAD_MODEL(cuMemcpy2D_v2, Call& call, const CUDA_MEMCPY2D* shape) { copy_shape(call, shape); }

CUDALOAD_MODEL(cuMemcpy2DUnaligned_v2, Call& call, const CUDA_MEMCPY2D* shape) {
  copy_shape(call, shape);
}

CUDALOAD_MODEL(cuMemcpy2DAsync_v2, Call& call, const CUDA_MEMCPY2D* shape, CUstream stream) {
  copy_shape(call, shape, stream);
}

CUDALOAD_MODEL(cuMemcpy3D_v2, Call& call, const CUDA_MEMCPY3D* shape) { copy_shape(call, shape); }

CUDALOAD_MODEL(cuMemcpy3DAsync_v2, Call& call, const CUDA_MEMCPY3D* shape, CUstream stream) {
  copy_shape(call, shape, stream);
}

CUDALOAD_MODEL(cuMemcpy3DPeer, Call& call, const CUDA_MEMCPY3D_PEER* shape) {
  copy_shape(call, shape);
}

CUDALOAD_MODEL(cuMemcpy3DPeerAsync, Call& call, const CUDA_MEMCPY3D_PEER* shape, CUstream stream) {
  copy_shape(call, shape, stream);
}

}  // namespace cudaload::sim::api
