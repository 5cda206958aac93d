/** @file
 *  Views of typed memory. Nothing here calls the driver. Failures are reported as error.hpp says.
 */
#pragma once

#include <cudaload/detail/addresses.hpp>
#include <cudaload/owner.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** Consecutive elements that someone else owns. As with a pointer, a `const` span can change them.
 *  Use it as DeviceSpan, HostSpan or ManagedSpan.
 */
template <typename T, CUmemorytype Type>
class Span : public detail::Fallible {
  static_assert(std::is_trivially_copyable_v<T>, "CUDA copies memory byte by byte.");

 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  /** Where the elements are. */
  static constexpr CUmemorytype memory_type = Type;

  /** No elements. */
  CUDALOAD_LOCAL Span() = default;
  /** `count` elements at a pointer, such as one from `cudaMalloc`. */
  CUDALOAD_LOCAL constexpr Span(T* data, std::size_t count) noexcept : data_(data), size_(count) {}
  /** `count` elements at an address, such as one from `cuMemAlloc`. */
  CUDALOAD_LOCAL Span(CUdeviceptr address, std::size_t count) noexcept
      : Span(detail::to_pointer<T>(address), count) {}
  /** Adds `const`, or takes managed memory as device or host memory. */
  template <typename U, CUmemorytype From,
            typename = std::enable_if_t<std::is_same_v<T, U> || std::is_same_v<T, const U>>,
            typename = std::enable_if_t<detail::serves_as(From, Type)>>
  CUDALOAD_LOCAL_TEMPLATE constexpr Span(const Span<U, From>& other) noexcept
      : Fallible(other), data_(other.data()), size_(other.size()) {}
  CUDALOAD_NO_VIEW_OF_TEMPORARY(Span);

  /** The first element's address, for the driver API. */
  [[nodiscard]] CUDALOAD_LOCAL CUdeviceptr get() const noexcept {
    return detail::to_address(data_);
  }
  /** The same as a pointer, for cudart and `<<<>>>`. */
  [[nodiscard]] CUDALOAD_LOCAL constexpr T* data() const noexcept { return data_; }
  /** How many elements there are. */
  [[nodiscard]] CUDALOAD_LOCAL constexpr std::size_t size() const noexcept { return size_; }
  /** Their size in bytes. */
  [[nodiscard]] CUDALOAD_LOCAL constexpr std::size_t size_bytes() const noexcept {
    return size_ * sizeof(T);
  }
  /** Whether there are none. */
  [[nodiscard]] CUDALOAD_LOCAL constexpr bool empty() const noexcept { return size_ == 0; }
  /** Whether the address is not null. */
  CUDALOAD_LOCAL constexpr explicit operator bool() const noexcept { return data_ != nullptr; }

  /** `count` elements from `offset` on. It is an error if they are not all in this span. */
  [[nodiscard]] CUDALOAD_LOCAL Span subspan(std::size_t offset, std::size_t count,
                                            Caller caller = Caller::here()) const& {
    if (detail::fits(offset, count, size_)) return empty() ? *this : Span(data_ + offset, count);
    CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "subspan", count, " elements from ", offset,
                    " on are not within ", size_, ".");
    return detail::failed<Span>();
  }
  /** The elements from `offset` on. */
  [[nodiscard]] CUDALOAD_LOCAL Span subspan(std::size_t offset,
                                            Caller caller = Caller::here()) const& {
    return subspan(offset, offset <= size_ ? size_ - offset : 0, caller);
  }
  /** The first `count` elements. */
  [[nodiscard]] CUDALOAD_LOCAL Span first(std::size_t count,
                                          Caller caller = Caller::here()) const& {
    return subspan(0, count, caller);
  }
  /** The same bytes as elements of another type. It is an error if size or alignment do not fit. */
  template <typename U>
  [[nodiscard]] CUDALOAD_LOCAL_TEMPLATE Span<U, Type> as(Caller caller = Caller::here()) const& {
    static_assert(std::is_const_v<U> || !std::is_const_v<T>, "as() does not remove const.");
    if (detail::has_failed(*this)) return detail::failed<Span<U, Type>>();
    if (size_bytes() % sizeof(U) == 0 && get() % alignof(U) == 0)
      return {get(), size_bytes() / sizeof(U)};
    CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "as", size_bytes(),
                    " bytes here are not whole, aligned elements of ", sizeof(U), " bytes.");
    return detail::failed<Span<U, Type>>();
  }

  /** The first element. Device memory has no iterators, because the host cannot read it. */
  template <CUmemorytype Where = Type>
  [[nodiscard]] CUDALOAD_LOCAL_TEMPLATE constexpr detail::OnHost<Where, T*> begin() const noexcept {
    return data_;
  }
  /** The end of the elements. */
  template <CUmemorytype Where = Type>
  [[nodiscard]] CUDALOAD_LOCAL_TEMPLATE constexpr detail::OnHost<Where, T*> end() const noexcept {
    return data_ + size_;
  }
  /** One element, unchecked. */
  template <CUmemorytype Where = Type>
  CUDALOAD_LOCAL_TEMPLATE constexpr detail::OnHost<Where, T&> operator[](
      std::size_t index) const noexcept {
    return data_[index];
  }

  /** What a launch passes for it: the pointer. */
  [[nodiscard]] CUDALOAD_LOCAL constexpr T* kernel_argument() const noexcept {
    static_assert(Type != CU_MEMORYTYPE_HOST, "A kernel needs device, managed or mapped memory.");
    return data_;
  }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

/** Elements in a device's memory. */
template <typename T>
using DeviceSpan = Span<T, CU_MEMORYTYPE_DEVICE>;
/** Elements in the host's memory, pinned or not. */
template <typename T>
using HostSpan = Span<T, CU_MEMORYTYPE_HOST>;
/** Elements in managed memory, which both the host and devices can use. */
template <typename T>
using ManagedSpan = Span<T, CU_MEMORYTYPE_UNIFIED>;

/** Elements in the host's memory that kernels can use too. */
template <typename T>
class MappedSpan : public HostSpan<T> {
 public:
  CUDALOAD_LOCAL MappedSpan() = default;
  /** `count` elements at `host`, which the device sees at `device_address`. */
  CUDALOAD_LOCAL MappedSpan(T* host, std::size_t count, CUdeviceptr device_address) noexcept
      : HostSpan<T>(host, count), device_(device_address) {}
  CUDALOAD_NO_VIEW_OF_TEMPORARY(MappedSpan);

  /** The same elements as the device sees them. */
  [[nodiscard]] CUDALOAD_LOCAL DeviceSpan<T> device() const& noexcept {
    if (detail::has_failed(*this)) return detail::failed<DeviceSpan<T>>();
    return {device_, this->size()};
  }
  /** What a launch passes for it: the device's pointer. */
  [[nodiscard]] CUDALOAD_LOCAL T* kernel_argument() const noexcept { return device().data(); }

 private:
  CUdeviceptr device_ = 0;
};

namespace detail {

template <typename Range>
using ElementOf = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>;

template <typename Range, typename = void>
inline constexpr CUmemorytype memory_type_of = CU_MEMORYTYPE_HOST;
template <typename Range>
inline constexpr CUmemorytype memory_type_of<Range, decltype(void(Range::memory_type))> =
    Range::memory_type;

// Any span, buffer, C array or contiguous container, as a span.
template <typename Range>
CUDALOAD_LOCAL Span<ElementOf<Range>, memory_type_of<Range>> as_span(Range& range) noexcept {
  Span<ElementOf<Range>, memory_type_of<Range>> span(std::data(range), std::size(range));
  Fallible::mark(span, has_failed(range));
  return span;
}

}  // namespace detail
CUDALOAD_END_NAMESPACE
