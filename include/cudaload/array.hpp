/** @file
 *  CUDA arrays: memory in the layout that textures and surfaces use. Failures are reported as
 *  error.hpp says; owner.hpp has the rules for threads.
 */
#pragma once

#include <cudaload/pitched.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** The format whose channels are `float` or an integer type of up to 32 bits. */
template <typename Channel>
[[nodiscard]] CUDALOAD_LOCAL constexpr CUarray_format array_format() noexcept {
  constexpr std::size_t size = sizeof(Channel);
  static_assert(std::is_arithmetic_v<Channel> && size <= 4, "No array format has such channels.");
  constexpr bool has_sign = std::is_signed_v<Channel>;
  if (std::is_floating_point_v<Channel>) return CU_AD_FORMAT_FLOAT;
  if (size == 1) return has_sign ? CU_AD_FORMAT_SIGNED_INT8 : CU_AD_FORMAT_UNSIGNED_INT8;
  if (size == 2) return has_sign ? CU_AD_FORMAT_SIGNED_INT16 : CU_AD_FORMAT_UNSIGNED_INT16;
  return has_sign ? CU_AD_FORMAT_SIGNED_INT32 : CU_AD_FORMAT_UNSIGNED_INT32;
}

/** Describes an array, with `CUDA_ARRAY3D_*` flags. As in the C API, a dimension that the array
 *  does not have is zero: `array_of<std::uint8_t, 4>(640, 480)` is an RGBA picture.
 */
template <typename Channel, unsigned Channels = 1>
[[nodiscard]] CUDALOAD_LOCAL constexpr CUDA_ARRAY3D_DESCRIPTOR array_of(
    std::size_t width, std::size_t height = 0, std::size_t depth = 0, unsigned flags = 0) noexcept {
  static_assert(Channels == 1 || Channels == 2 || Channels == 4, "There are 1, 2 or 4 channels.");
  return {width, height, depth, array_format<Channel>(), Channels, flags};
}

/** A part of an array, for copy(). */
struct ArrayBox {
  CUarray array = nullptr;
  Offset offset;
  Extent extent;
  std::size_t element_bytes = 0;
  bool failed = false;  ///< It comes from a call that failed, and cannot be copied.
};

namespace detail {

// Zero for planar and compressed formats.
CUDALOAD_LOCAL inline std::size_t channel_bytes(CUarray_format format) noexcept {
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8:
    case CU_AD_FORMAT_UNORM_INT8X1:
    case CU_AD_FORMAT_UNORM_INT8X2:
    case CU_AD_FORMAT_UNORM_INT8X4:
    case CU_AD_FORMAT_SNORM_INT8X1:
    case CU_AD_FORMAT_SNORM_INT8X2:
    case CU_AD_FORMAT_SNORM_INT8X4: return 1;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_UNORM_INT16X1:
    case CU_AD_FORMAT_UNORM_INT16X2:
    case CU_AD_FORMAT_UNORM_INT16X4:
    case CU_AD_FORMAT_SNORM_INT16X1:
    case CU_AD_FORMAT_SNORM_INT16X2:
    case CU_AD_FORMAT_SNORM_INT16X4:
    case CU_AD_FORMAT_HALF: return 2;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT: return 4;
    default: return 0;
  }
}

CUDALOAD_LOCAL inline Extent extent_of(const CUDA_ARRAY3D_DESCRIPTOR& array) noexcept {
  return {array.Width, array.Height != 0 ? array.Height : 1, array.Depth != 0 ? array.Depth : 1};
}

}  // namespace detail

/** An array that someone else owns. It converts to and from `CUarray`. */
class ArrayView : public HandleView<CUarray>, public detail::Fallible {
 public:
  CUDALOAD_HANDLE_VIEW(ArrayView, CUarray);

  /** Its size, format and flags. All zero for a null array. */
  [[nodiscard]] CUDALOAD_LOCAL CUDA_ARRAY3D_DESCRIPTOR
  descriptor(Caller caller = Caller::here()) const {
    CUDA_ARRAY3D_DESCRIPTOR value{};
    if (*this) CUDALOAD_CALL(cuArray3DGetDescriptor(&value, get()));
    return value;
  }
  /** Its size, with 1 for a dimension that it does not have. */
  [[nodiscard]] CUDALOAD_LOCAL Extent extent(Caller caller = Caller::here()) const {
    return detail::extent_of(descriptor(caller));
  }

  /** All of it. It is an error if its format is planar or compressed. */
  [[nodiscard]] CUDALOAD_LOCAL ArrayBox box(Caller caller = Caller::here()) const& {
    const CUDA_ARRAY3D_DESCRIPTOR array = descriptor(caller);
    const std::size_t element = detail::channel_bytes(array.Format) * array.NumChannels;
    if (element != 0 || array.Width == 0)
      return {get(),
              {},
              detail::extent_of(array),
              element,
              has_failed(*this) || (*this && array.Width == 0)};
    CUDALOAD_REFUSE(CUDA_ERROR_NOT_SUPPORTED, "box", "Format ", static_cast<int>(array.Format),
                    " has no whole elements; copy it with cuMemcpy3D.");
    return {nullptr, {}, {}, 0, true};
  }
  /** A part of it. It is an error if that is not all within it. */
  [[nodiscard]] CUDALOAD_LOCAL ArrayBox box(const Offset& at, const Extent& size,
                                            Caller caller = Caller::here()) const& {
    const ArrayBox whole = box(caller);
    if (!detail::check_box(at, size, whole.extent, caller)) return {nullptr, {}, {}, 0, true};
    return {get(), at, size, whole.element_bytes, whole.failed};
  }
};

/** A mipmapped array that someone else owns. It converts to and from `CUmipmappedArray`. */
class MipmappedArrayView : public HandleView<CUmipmappedArray> {
 public:
  CUDALOAD_HANDLE_VIEW(MipmappedArrayView, CUmipmappedArray);

  /** One level, valid while the whole is; 0 is the largest. It is an error if there is none such.
   */
  [[nodiscard]] CUDALOAD_LOCAL ArrayView level(unsigned index,
                                               Caller caller = Caller::here()) const& {
    CUarray array = nullptr;
    return CUDALOAD_CALL(cuMipmappedArrayGetLevel(&array, get(), index), {"Level ", index, "."})
               ? ArrayView(array)
               : detail::failed<ArrayView>();
  }
};

namespace detail {

using ArrayTraits = BuiltInTraits<ArrayView, CUDALOAD_KIND_ARRAY>;

using MipmappedArrayTraits = BuiltInTraits<MipmappedArrayView, CUDALOAD_KIND_MIPMAPPED_ARRAY>;

}  // namespace detail

/** Owns an array. */
class Array : public Owner<Array, detail::ArrayTraits> {
 public:
  CUDALOAD_OWNER(Array);
  CUDALOAD_NOT_ON_TEMPORARY(Array, box, Caller caller = Caller::here());
  void box(const Offset&, const Extent&, Caller caller = Caller::here()) const&& = delete;
  /** Owns nothing. */
  CUDALOAD_LOCAL Array() = default;

  /** Allocates it in the current context; see array_of(). A width of zero gives an empty owner. */
  CUDALOAD_LOCAL explicit Array(const CUDA_ARRAY3D_DESCRIPTOR& shape,
                                Caller caller = Caller::here()) {
    CUarray array = nullptr;
    if (shape.Width != 0 &&
        CUDALOAD_CALL(cuArray3DCreate(&array, &shape),
                      {shape.Width, " x ", shape.Height, " x ", shape.Depth, " elements."}))
      own(caller, array);
    expect(shape.Width != 0);
  }
};

/** Owns a mipmapped array. */
class MipmappedArray : public Owner<MipmappedArray, detail::MipmappedArrayTraits> {
 public:
  CUDALOAD_OWNER(MipmappedArray);
  CUDALOAD_NOT_ON_TEMPORARY(MipmappedArray, level, unsigned, Caller caller = Caller::here());
  /** Owns nothing. */
  CUDALOAD_LOCAL MipmappedArray() = default;

  /** Allocates it in the current context. The driver clamps `levels` to what the size allows. */
  CUDALOAD_LOCAL MipmappedArray(const CUDA_ARRAY3D_DESCRIPTOR& shape, unsigned levels,
                                Caller caller = Caller::here()) {
    CUmipmappedArray array = nullptr;
    if (shape.Width != 0 && CUDALOAD_CALL(cuMipmappedArrayCreate(&array, &shape, levels)))
      own(caller, array);
  }
};

CUDALOAD_END_NAMESPACE
