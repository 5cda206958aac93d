// Turns the two sides of a copy into one call of the driver.
#pragma once

#include <cudaload/detail/side.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

// How a copy is made: on a stream or blocking, and between two named contexts or not.
struct Route {
  bool on_stream = false;
  CUstream stream = nullptr;
  bool peer = false;
  CUcontext to = nullptr;
  CUcontext from = nullptr;

  [[nodiscard]] CUDALOAD_LOCAL Waits waits() const noexcept {
    return on_stream ? Waits::no : Waits::yes;
  }
};

// The driver's blocking copies have finished on return only if they end in host memory. One from
// pageable memory to a device returns as soon as its source has been read.
template <bool>
CUDALOAD_LOCAL bool finish_copy(CUmemorytype to, const Route& route, Caller caller) {
  return route.on_stream || to == CU_MEMORYTYPE_HOST || CUDALOAD_CALL(cuStreamSynchronize(nullptr));
}

template <bool, typename T, CUmemorytype To, typename U, CUmemorytype From>
CUDALOAD_LOCAL bool copy_bytes(const Span<T, To>& to, const Span<U, From>& from, std::size_t bytes,
                               const Route& route, Caller caller) {
  CUstream stream = route.stream;
  if constexpr (To == CU_MEMORYTYPE_DEVICE && From == CU_MEMORYTYPE_HOST) {
    return route.on_stream ? CUDALOAD_CALL(cuMemcpyHtoDAsync(to.get(), from.data(), bytes, stream))
                           : CUDALOAD_CALL(cuMemcpyHtoD(to.get(), from.data(), bytes));
  } else if constexpr (To == CU_MEMORYTYPE_HOST && From == CU_MEMORYTYPE_DEVICE) {
    return route.on_stream ? CUDALOAD_CALL(cuMemcpyDtoHAsync(to.data(), from.get(), bytes, stream))
                           : CUDALOAD_CALL(cuMemcpyDtoH(to.data(), from.get(), bytes));
  } else if constexpr (To == CU_MEMORYTYPE_DEVICE && From == CU_MEMORYTYPE_DEVICE) {
    if (route.peer) {
      return route.on_stream
                 ? CUDALOAD_CALL(
                       cuMemcpyPeerAsync(to.get(), route.to, from.get(), route.from, bytes, stream))
                 : CUDALOAD_CALL(cuMemcpyPeer(to.get(), route.to, from.get(), route.from, bytes));
    }
    return route.on_stream ? CUDALOAD_CALL(cuMemcpyDtoDAsync(to.get(), from.get(), bytes, stream))
                           : CUDALOAD_CALL(cuMemcpyDtoD(to.get(), from.get(), bytes));
  } else {
    return route.on_stream ? CUDALOAD_CALL(cuMemcpyAsync(to.get(), from.get(), bytes, stream))
                           : CUDALOAD_CALL(cuMemcpy(to.get(), from.get(), bytes));
  }
}

template <typename Parameters>
CUDALOAD_LOCAL Parameters copy_parameters(const Side& to, const Side& from) noexcept {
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

template <bool>
CUDALOAD_LOCAL bool send_rows(const Side& to, const Side& from, const Route& route, Caller caller) {
  if (route.peer) {
    auto rows = copy_parameters<CUDA_MEMCPY3D_PEER>(to, from);
    rows.dstContext = route.to;
    rows.srcContext = route.from;
    return route.on_stream ? CUDALOAD_CALL(cuMemcpy3DPeerAsync(&rows, route.stream))
                           : CUDALOAD_CALL(cuMemcpy3DPeer(&rows));
  }
  const auto rows = copy_parameters<CUDA_MEMCPY3D>(to, from);
  return route.on_stream ? CUDALOAD_CALL(cuMemcpy3DAsync(&rows, route.stream))
                         : CUDALOAD_CALL(cuMemcpy3D(&rows));
}

template <bool PerThread>
CUDALOAD_LOCAL bool copy_rows(Side to, Side from, const Route& route, Caller caller) {
  take_shape(to, from.extent);
  take_shape(from, to.extent);
  const Extent& a = to.extent;
  const Extent& b = from.extent;
  if (a.empty() && b.empty()) return true;
  if (a.width != b.width || a.height != b.height || a.depth != b.depth) {
    return CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "copy", "The source is ", b.width, " bytes x ",
                           b.height, " x ", b.depth, " and the destination ", a.width, " bytes x ",
                           a.height, " x ", a.depth, ".");
  }
  if (overlap(to, from))
    return CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "copy", "The two sides overlap.");
  return StreamUse<PerThread>(route.stream, route.waits(), "copy", caller) &&
         send_rows<PerThread>(to, from, route, caller) &&
         finish_copy<PerThread>(to.type, route, caller);
}

template <typename Memory, typename = void>
inline constexpr bool is_pitched = false;
template <typename Memory>
inline constexpr bool is_pitched<Memory, decltype(void(std::declval<Memory&>().slice_rows()))> =
    true;

// Anything that can be copied, as a Span, a PitchedSpan or an ArrayBox.
template <typename Memory>
CUDALOAD_LOCAL auto plain_view(Memory& memory, [[maybe_unused]] Caller caller) {
  if constexpr (std::is_same_v<const Memory, const ArrayBox>) {
    return memory;
  } else if constexpr (std::is_convertible_v<Memory&, CUarray>) {
    ArrayBox box = ArrayView(static_cast<CUarray>(memory)).box(caller);
    box.failed = box.failed || has_failed(memory);
    return box;
  } else if constexpr (is_pitched<Memory>) {
    return PitchedSpan<typename Memory::element_type>(memory);
  } else {
    return as_span(memory);
  }
}

template <typename Memory>
CUDALOAD_LOCAL bool cannot_be_copied(const Memory& memory) noexcept {
  return has_failed(memory);
}
CUDALOAD_LOCAL inline bool cannot_be_copied(const ArrayBox& box) noexcept { return box.failed; }

template <bool PerThread, typename To, typename From>
CUDALOAD_LOCAL bool copy_views(const To& to, const From& from, const Route& route, Caller caller) {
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
  if (cannot_be_copied(to) || cannot_be_copied(from)) return refuse_failed("copy", caller);
  if constexpr (to_array || from_array || is_pitched<To> || is_pitched<From>) {
    return copy_rows<PerThread>(side_of(to, caller), side_of(from, caller), route, caller);
  } else {
    if (to.size() != from.size()) {
      return CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "copy", "The source has ", from.size(),
                             " elements and the destination ", to.size(), ".");
    }
    std::size_t bytes = 0;
    if (to.empty()) return true;
    if (!multiply(to.size(), sizeof(*to.data()), bytes, caller)) return false;
    if (meet(to.get(), from.get(), bytes))
      return CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "copy", "The two sides overlap.");
    return StreamUse<PerThread>(route.stream, route.waits(), "copy", caller) &&
           copy_bytes<PerThread>(to, from, bytes, route, caller) &&
           finish_copy<PerThread>(To::memory_type, route, caller);
  }
}

}  // namespace detail
CUDALOAD_END_NAMESPACE
