// Copies in one, two and three dimensions, within and between devices.
#include <tuple>

#include "sim/api/define.hpp"
#include "sim/model/arrays.hpp"
#include "sim/model/capture.hpp"
#include "sim/model/submit.hpp"
#include "sim/model/transfer.hpp"

namespace cudaload::sim::api {
namespace {

/// The stream of an asynchronous copy; none for a blocking one.
using Async = std::optional<CUstream>;

bool is_on_device(const Place& place) { return place.block && place.block->only_on_device(); }
bool is_on_host(const Place& place) { return !place.block || place.block->on_host(); }

// When the call returns is as "API synchronization behavior" in NVIDIA's manual has it.
void submit_copy(Call& call, const Ref<Stream>& stream, Copy copy, bool is_async) {
  if (is_empty(copy.extent)) return;
  const bool must_wait =
      always_waits(*stream->context, copy.to) || always_waits(*stream->context, copy.from);
  const bool is_within_host = is_on_host(copy.from) && is_on_host(copy.to);
  const bool is_within_devices = is_on_device(copy.from) && is_on_device(copy.to);
  copy.is_awaited = is_async ? !stream->capture && (!copy.to.block || is_within_host)
                             : must_wait || !is_within_devices;
  if (!is_async && !must_wait && !copy.from.block && is_on_device(copy.to)) {
    // It waits for the stream, but not for its own data to arrive.
    forbid_in_capture(call, *stream);
    finish(call, *stream->context, ahead_of(call.state, *stream));
  } else if (copy.is_awaited) {
    return submit_and_wait(call, stream, std::move(copy));
  }
  // The program may change pageable memory as soon as the call returns.
  if (!copy.from.block && !stream->capture && !are_reached(ahead_of(call.state, *stream)))
    copy.from = stage(copy);
  submit(call, stream, std::move(copy));
}

void copy(Call& call, Place to, Place from, Extent extent, Async async = std::nullopt) {
  const Ref<Stream> stream = call.stream(async.value_or(nullptr));
  submit_copy(call, stream, describe_copy(call, std::move(to), std::move(from), extent),
              async.has_value());
}

// The members that all three structures have, and those of the two with a third dimension.
template <typename Shape>
CUDA_MEMCPY3D widened(const Shape& given) {
  CUDA_MEMCPY3D shape{};
  std::memcpy(&shape.srcMemoryType, &given.srcMemoryType, sizeof shape.srcMemoryType);
  std::memcpy(&shape.dstMemoryType, &given.dstMemoryType, sizeof shape.dstMemoryType);
  const auto planar = [](auto& s) {
    return std::tie(s.srcHost, s.srcDevice, s.srcArray, s.srcPitch, s.srcXInBytes, s.srcY,
                    s.dstHost, s.dstDevice, s.dstArray, s.dstPitch, s.dstXInBytes, s.dstY,
                    s.WidthInBytes, s.Height);
  };
  planar(shape) = planar(given);
  shape.Depth = 1;
  if constexpr (!std::is_same_v<Shape, CUDA_MEMCPY2D>) {
    const auto deep = [](auto& s) {
      return std::tie(s.srcZ, s.srcHeight, s.dstZ, s.dstHeight, s.Depth);
    };
    deep(shape) = deep(given);
  }
  return shape;
}

template <typename Shape>
void copy_shape(Call& call, const Shape* given, Async async = std::nullopt) {
  const Ref<Stream> stream = call.stream(async.value_or(nullptr));
  const Shape& shape = call.at(given);
  if constexpr (std::is_same_v<Shape, CUDA_MEMCPY3D_PEER>) {
    call.context(shape.dstContext);
    call.context(shape.srcContext);
  }
  submit_copy(call, stream, describe_copy(call, widened(shape)), async.has_value());
}

Place in_array(Call& call, CUarray array, std::size_t offset) {
  Place place{get_array(call, array)->address, CU_MEMORYTYPE_ARRAY};
  place.offset = offset;
  return place;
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
