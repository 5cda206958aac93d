// Turns the two sides of a copy into one call of the driver.
#pragma once

#include <cudaload/array.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

// How a copy is made: on a stream or blocking, and between two named contexts or not.
struct Route {
  bool on_stream = false;
  CUstream stream = nullptr;
  bool peer = false;
  CUcontext to = nullptr;
  CUcontext from = nullptr;
};

// The driver's blocking copies wait only if one side is host memory.
template <bool PerThread>
bool finish_copy(CUmemorytype to, CUmemorytype from, const Route& route) {
  return route.on_stream || to == CU_MEMORYTYPE_HOST ||
         (from == CU_MEMORYTYPE_HOST && to != CU_MEMORYTYPE_UNIFIED) ||
         StreamView().synchronize<PerThread>();
}

template <bool, typename T, CUmemorytype To, typename U, CUmemorytype From>
bool copy_bytes(const Span<T, To>& to, const Span<U, From>& from, std::size_t bytes,
                const Route& route) {
  CUstream stream = route.stream;
  if constexpr (To == CU_MEMORYTYPE_DEVICE && From == CU_MEMORYTYPE_HOST) {
    return route.on_stream ? CUDALOAD_CHECK(cuMemcpyHtoDAsync(to.get(), from.data(), bytes, stream))
                           : CUDALOAD_CHECK(cuMemcpyHtoD(to.get(), from.data(), bytes));
  } else if constexpr (To == CU_MEMORYTYPE_HOST && From == CU_MEMORYTYPE_DEVICE) {
    return route.on_stream ? CUDALOAD_CHECK(cuMemcpyDtoHAsync(to.data(), from.get(), bytes, stream))
                           : CUDALOAD_CHECK(cuMemcpyDtoH(to.data(), from.get(), bytes));
  } else if constexpr (To == CU_MEMORYTYPE_DEVICE && From == CU_MEMORYTYPE_DEVICE) {
    if (route.peer) {
      return route.on_stream
                 ? CUDALOAD_CHECK(
                       cuMemcpyPeerAsync(to.get(), route.to, from.get(), route.from, bytes, stream))
                 : CUDALOAD_CHECK(cuMemcpyPeer(to.get(), route.to, from.get(), route.from, bytes));
    }
    return route.on_stream ? CUDALOAD_CHECK(cuMemcpyDtoDAsync(to.get(), from.get(), bytes, stream))
                           : CUDALOAD_CHECK(cuMemcpyDtoD(to.get(), from.get(), bytes));
  } else {
    return route.on_stream ? CUDALOAD_CHECK(cuMemcpyAsync(to.get(), from.get(), bytes, stream))
                           : CUDALOAD_CHECK(cuMemcpy(to.get(), from.get(), bytes));
  }
}

// One side of a copy in rows. Widths are in bytes.
struct Side {
  CUmemorytype type = CU_MEMORYTYPE_ARRAY;
  CUdeviceptr address = 0;
  Extent extent;
  std::size_t pitch = 0;
  std::size_t slice_rows = 0;
  CUarray array = nullptr;
  Offset offset;
  bool linear = false;  // It takes the other side's shape.
};

template <typename T>
Side side_of(const PitchedSpan<T>& span) {
  Extent bytes = span.extent();
  bytes.width = bytes_for<T>(bytes.width);
  return {span.type(), span.get(), bytes, span.pitch(), span.slice_rows(), nullptr, {}, false};
}

template <typename T, CUmemorytype Type>
Side side_of(const Span<T, Type>& span) {
  return {Type, span.get(), {bytes_for<T>(span.size())}, 0, 0, nullptr, {}, true};
}

inline Side side_of(const ArrayBox& box) {
  Side side{CU_MEMORYTYPE_ARRAY, 0, box.extent, 0, 0, box.array, box.offset, false};
  side.extent.width *= box.element_bytes;
  side.offset.x *= box.element_bytes;
  return side;
}

inline void take_shape(Side& side, const Extent& shape) noexcept {
  if (!side.linear || shape.empty()) return;
  const std::size_t bytes = side.extent.width;
  const std::size_t rows = bytes / shape.width;
  if (bytes % shape.width != 0 || rows % shape.height != 0 || rows / shape.height != shape.depth)
    return;
  side.extent = shape;
  side.pitch = shape.width;
  side.slice_rows = shape.height;
}

template <typename Parameters>
Parameters copy_parameters(const Side& to, const Side& from) noexcept {
  Parameters copy{};
  copy.srcMemoryType = from.type;
  copy.srcHost = from.type == CU_MEMORYTYPE_HOST ? to_pointer<void>(from.address) : nullptr;
  copy.srcDevice = from.type == CU_MEMORYTYPE_HOST ? 0 : from.address;
  copy.srcArray = from.array;
  copy.srcXInBytes = from.offset.x;
  copy.srcY = from.offset.y;
  copy.srcZ = from.offset.z;
  copy.srcPitch = from.pitch;
  copy.srcHeight = from.slice_rows;
  copy.dstMemoryType = to.type;
  copy.dstHost = to.type == CU_MEMORYTYPE_HOST ? to_pointer<void>(to.address) : nullptr;
  copy.dstDevice = to.type == CU_MEMORYTYPE_HOST ? 0 : to.address;
  copy.dstArray = to.array;
  copy.dstXInBytes = to.offset.x;
  copy.dstY = to.offset.y;
  copy.dstZ = to.offset.z;
  copy.dstPitch = to.pitch;
  copy.dstHeight = to.slice_rows;
  copy.WidthInBytes = to.extent.width;
  copy.Height = to.extent.height;
  copy.Depth = to.extent.depth;
  return copy;
}

template <bool PerThread>
bool copy_rows(Side to, Side from, const Route& route) {
  take_shape(to, from.extent);
  take_shape(from, to.extent);
  const Extent& a = to.extent;
  const Extent& b = from.extent;
  if (a.empty() && b.empty()) return true;
  if (a.width != b.width || a.height != b.height || a.depth != b.depth) {
    return CUDALOAD_REJECT(CUDA_ERROR_INVALID_VALUE, "copy", "The source is ", b.width, " bytes x ",
                           b.height, " x ", b.depth, " and the destination ", a.width, " bytes x ",
                           a.height, " x ", a.depth, ".");
  }
  bool queued = false;
  if (route.peer) {
    auto rows = copy_parameters<CUDA_MEMCPY3D_PEER>(to, from);
    rows.dstContext = route.to;
    rows.srcContext = route.from;
    queued = route.on_stream ? CUDALOAD_CHECK(cuMemcpy3DPeerAsync(&rows, route.stream))
                             : CUDALOAD_CHECK(cuMemcpy3DPeer(&rows));
  } else {
    const auto rows = copy_parameters<CUDA_MEMCPY3D>(to, from);
    queued = route.on_stream ? CUDALOAD_CHECK(cuMemcpy3DAsync(&rows, route.stream))
                             : CUDALOAD_CHECK(cuMemcpy3D(&rows));
  }
  return queued && finish_copy<PerThread>(to.type, from.type, route);
}

template <typename Memory, typename = void>
inline constexpr bool is_pitched = false;
template <typename Memory>
inline constexpr bool is_pitched<Memory, decltype(void(std::declval<Memory&>().slice_rows()))> =
    true;

// Anything that can be copied, as a Span, a PitchedSpan or an ArrayBox.
template <typename Memory>
auto plain_view(Memory& memory) {
  if constexpr (std::is_same_v<const Memory, const ArrayBox>) {
    return memory;
  } else if constexpr (std::is_convertible_v<Memory&, CUarray>) {
    return ArrayView(static_cast<CUarray>(memory)).box();
  } else if constexpr (is_pitched<Memory>) {
    return PitchedSpan<typename Memory::element_type>(memory);
  } else {
    return as_span(memory);
  }
}

template <bool PerThread, typename To, typename From>
bool copy_views(const To& to, const From& from, const Route& route) {
  constexpr bool to_array = std::is_same_v<To, ArrayBox>;
  constexpr bool from_array = std::is_same_v<From, ArrayBox>;
  if constexpr (!to_array) {
    static_assert(!std::is_const_v<typename To::element_type>, "The destination is const.");
  }
  if constexpr (!to_array && !from_array) {
    static_assert(
        std::is_same_v<const typename To::element_type, const typename From::element_type>,
        "The element types differ. as<T>() views a span as another type.");
  }
  if constexpr (to_array || from_array || is_pitched<To> || is_pitched<From>) {
    return copy_rows<PerThread>(side_of(to), side_of(from), route);
  } else {
    if (to.size() != from.size()) {
      return CUDALOAD_REJECT(CUDA_ERROR_INVALID_VALUE, "copy", "The source has ", from.size(),
                             " elements and the destination ", to.size(), ".");
    }
    std::size_t bytes = 0;
    return to.empty() || (multiply(to.size(), sizeof(*to.data()), bytes) &&
                          copy_bytes<PerThread>(to, from, bytes, route) &&
                          finish_copy<PerThread>(To::memory_type, From::memory_type, route));
  }
}

}  // namespace detail
CUDALOAD_END_NAMESPACE
