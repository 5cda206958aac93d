/** @file
 *  Memory in rows and slices. Failures are reported as error.hpp says; owner.hpp has the rules for
 *  threads.
 */
#pragma once

#include <cudaload/memory.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** A size in elements, rows and slices. */
struct Extent {
  std::size_t width = 0;
  std::size_t height = 1;
  std::size_t depth = 1;

  /** Whether it holds no element. */
  [[nodiscard]] CUDALOAD_LOCAL constexpr bool empty() const noexcept {
    return width == 0 || height == 0 || depth == 0;
  }
};

/** A position in elements, rows and slices. */
struct Offset {
  std::size_t x = 0;
  std::size_t y = 0;
  std::size_t z = 0;
};

namespace detail {

CUDALOAD_LOCAL inline bool check_box(const Offset& at, const Extent& box, const Extent& whole,
                                     Caller caller) {
  return (fits(at.x, box.width, whole.width) && fits(at.y, box.height, whole.height) &&
          fits(at.z, box.depth, whole.depth)) ||
         CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "box", box.width, " x ", box.height, " x ",
                         box.depth, " elements at (", at.x, ", ", at.y, ", ", at.z,
                         ") are not within ", whole.width, " x ", whole.height, " x ", whole.depth,
                         ".");
}

}  // namespace detail

/** Rows of elements that someone else owns, on a device or the host. */
template <typename T>
class PitchedSpan : public detail::Fallible {
  static_assert(std::is_trivially_copyable_v<T>, "CUDA copies memory byte by byte.");

 public:
  using element_type = T;

  /** No elements. */
  CUDALOAD_LOCAL PitchedSpan() = default;
  /** Rows that start `row_pitch` bytes apart, in slices that start `rows_per_slice` rows apart (by
   *  default the height). Nothing is checked; pitched() checks against a span.
   */
  CUDALOAD_LOCAL PitchedSpan(CUdeviceptr address, const Extent& size, std::size_t row_pitch,
                             CUmemorytype where = CU_MEMORYTYPE_DEVICE,
                             std::size_t rows_per_slice = 0) noexcept
      : address_(address),
        extent_(size),
        pitch_(row_pitch),
        slice_rows_(rows_per_slice != 0 ? rows_per_slice : size.height),
        type_(where) {}
  /** Adds `const`. */
  template <typename U, typename = std::enable_if_t<std::is_same_v<T, const U>>>
  CUDALOAD_LOCAL_TEMPLATE PitchedSpan(const PitchedSpan<U>& other) noexcept
      : PitchedSpan(other.get(), other.extent(), other.pitch(), other.type(), other.slice_rows()) {
    mark(*this, has_failed(other));
  }
  CUDALOAD_NO_VIEW_OF_TEMPORARY(PitchedSpan);

  /** The first element's address. */
  [[nodiscard]] CUDALOAD_LOCAL CUdeviceptr get() const noexcept { return address_; }
  /** The same as a pointer. */
  [[nodiscard]] CUDALOAD_LOCAL T* data() const noexcept { return detail::to_pointer<T>(address_); }
  /** Its size in elements, rows and slices. */
  [[nodiscard]] CUDALOAD_LOCAL Extent extent() const noexcept { return extent_; }
  /** The bytes from one row to the next. */
  [[nodiscard]] CUDALOAD_LOCAL std::size_t pitch() const noexcept { return pitch_; }
  /** The rows from one slice to the next. */
  [[nodiscard]] CUDALOAD_LOCAL std::size_t slice_rows() const noexcept { return slice_rows_; }
  /** Where the elements are. */
  [[nodiscard]] CUDALOAD_LOCAL CUmemorytype type() const noexcept { return type_; }
  /** Whether the address is not null. */
  CUDALOAD_LOCAL explicit operator bool() const noexcept { return address_ != 0; }
  /** What a launch passes for it: the pointer. Pass pitch() as well. */
  [[nodiscard]] CUDALOAD_LOCAL T* kernel_argument() const noexcept { return data(); }

  /** A part of it. It is an error if that is not all within it. */
  [[nodiscard]] CUDALOAD_LOCAL PitchedSpan box(const Offset& at, const Extent& size,
                                               Caller caller = Caller::here()) const& {
    if (!detail::check_box(at, size, extent_, caller) || has_failed(*this))
      return detail::failed<PitchedSpan>();
    return {address_ + (at.z * slice_rows_ + at.y) * pitch_ + at.x * sizeof(T), size, pitch_, type_,
            slice_rows_};
  }

 private:
  CUdeviceptr address_ = 0;
  Extent extent_{};
  std::size_t pitch_ = 0;
  std::size_t slice_rows_ = 0;
  CUmemorytype type_ = CU_MEMORYTYPE_DEVICE;
};

/** Views a span, buffer or container as rows that start `pitch` bytes apart, by default with
 *  no gap. It is an error if they overlap or do not fit.
 */
template <typename Range>
[[nodiscard]] CUDALOAD_LOCAL PitchedSpan<detail::ElementOf<Range>> pitched(
    Range& range, const Extent& extent, std::size_t pitch = 0, Caller caller = Caller::here()) {
  const auto span = detail::as_span(range);
  std::size_t row = 0;
  std::size_t rows = 0;
  std::size_t last_row = 0;
  const auto failed = detail::failed<PitchedSpan<detail::ElementOf<Range>>>();
  if (detail::has_failed(span)) return failed;
  if (!detail::multiply(extent.width, sizeof(*span.data()), row, caller)) return failed;
  if (pitch == 0) pitch = row;
  if (!detail::multiply(extent.height, extent.depth, rows, caller) ||
      !detail::multiply(rows == 0 ? 0 : rows - 1, pitch, last_row, caller))
    return failed;
  if (extent.empty() || (row <= pitch && detail::fits(last_row, row, span.size_bytes())))
    return {span.get(), extent, pitch, span.memory_type};
  CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "pitched", rows, " rows of ", row, " bytes, ", pitch,
                  " bytes apart, overlap or do not fit in ", span.size_bytes(), " bytes.");
  return failed;
}
/** The same for a temporary span. */
template <typename T, CUmemorytype Type>
[[nodiscard]] CUDALOAD_LOCAL PitchedSpan<T> pitched(Span<T, Type>&& span, const Extent& extent,
                                                    std::size_t pitch = 0,
                                                    Caller caller = Caller::here()) {
  return pitched(span, extent, pitch, caller);
}

/** The rows of a temporary buffer would end with it. */
template <typename Buffer, typename = decltype(std::declval<Buffer&>().owning_context())>
void pitched(const Buffer&& buffer, const Extent& extent, std::size_t pitch = 0,
             Caller caller = Caller::here()) = delete;

/** Owns device memory whose rows are aligned for fast access, and for textures. */
template <typename T>
class PitchedBuffer : public Owner<PitchedBuffer<T>, detail::DeviceMemoryTraits<PitchedSpan<T>>> {
 public:
  CUDALOAD_OWNER(PitchedBuffer);
  CUDALOAD_NOT_ON_TEMPORARY(PitchedBuffer, box, const Offset&, const Extent&,
                            Caller caller = Caller::here());
  /** Owns nothing. */
  CUDALOAD_LOCAL PitchedBuffer() = default;

  /** Allocates it in the current context. An empty extent gives an empty buffer. */
  CUDALOAD_LOCAL explicit PitchedBuffer(const Extent& size, Caller caller = Caller::here()) {
    constexpr unsigned widest_access = 16;
    std::size_t row = 0;
    std::size_t rows = 0;
    std::size_t bytes = 0;
    std::size_t row_pitch = 0;
    CUdeviceptr address = 0;
    if (!size.empty() && detail::multiply(size.width, sizeof(T), row, caller) &&
        detail::multiply(size.height, size.depth, rows, caller) &&
        detail::multiply(rows, row, bytes, caller) &&
        CUDALOAD_CALL(cuMemAllocPitch(&address, &row_pitch, row, rows, widest_access),
                      {rows, " rows of ", row, " bytes."}))
      this->own(caller, {address, size, row_pitch});
    this->expect(!size.empty());
  }
  /** The same, from the extent's members. */
  CUDALOAD_LOCAL PitchedBuffer(std::size_t width, std::size_t height, std::size_t depth = 1,
                               Caller caller = Caller::here())
      : PitchedBuffer(Extent{width, height, depth}, caller) {}
};

CUDALOAD_END_NAMESPACE
