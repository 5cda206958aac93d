/** @file
 *  Memory that is allocated and freed in a stream's order, and reused. Failures are reported as
 *  error.hpp says; owner.hpp has the rules for threads.
 */
#pragma once

#include <cudaload/memory.hpp>

// NOLINTBEGIN(modernize-use-nodiscard): an action's result matters only if nothing is thrown.
CUDALOAD_BEGIN_NAMESPACE
namespace detail {
template <typename T>
struct PooledTraits;
}  // namespace detail

/** Memory from a pool, and the stream on which it is to be freed. */
template <typename T>
class PooledSpan : public DeviceSpan<T> {
 public:
  PooledSpan() = default;
  /** `count` elements from `cuMemAllocAsync` or `cuMemAllocFromPoolAsync`. */
  template <bool = CUDALOAD_PER_THREAD_STREAM>
  PooledSpan(CUdeviceptr address, std::size_t count, CUstream free_on) noexcept
      : DeviceSpan<T>(address, count), stream_(free_on), free_(&cuMemFreeAsync) {
    // Another thread may free it, and has another per-thread stream. This one waits for them all.
    if (stream_ == nullptr || stream_ == CU_STREAM_PER_THREAD) stream_ = CU_STREAM_LEGACY;
  }
  CUDALOAD_NO_VIEW_OF_TEMPORARY(PooledSpan);

  /** The stream on which it is to be freed. */
  [[nodiscard]] StreamView stream() const noexcept { return stream_; }

 private:
  friend struct detail::PooledTraits<T>;
  CUstream stream_ = nullptr;
  // A destructor cannot be a template on the stream setting, so the choice is made here.
  decltype(&cuMemFreeAsync) free_ = nullptr;
};

namespace detail {

template <typename T>
struct PooledTraits : OwnerTraits<PooledSpan<T>> {
  static constexpr const char* call = "cuMemFreeAsync";
  static CUresult destroy(const PooledSpan<T>& memory) noexcept {
    return memory.free_(memory.get(), memory.stream_);
  }
  // A pool's memory outlasts a reset of the context, though the stream does not.
  static CUresult destroy_orphan(const PooledSpan<T>& memory) noexcept {
    return cuMemFree(memory.get());
  }
};

}  // namespace detail

/** Owns memory from a pool. It may be used in the order of the stream that allocated it, and goes
 *  back to the pool in that order, without waiting. It keeps that stream alive.
 */
template <typename T>
class PooledBuffer : public Owner<PooledBuffer<T>, detail::PooledTraits<T>> {
 public:
  using PooledBuffer::Owner::Owner;

  /** Takes over memory whose stream is in the current context. */
  [[nodiscard]] static PooledBuffer adopt(const PooledSpan<T>& memory) {
    return PooledBuffer::Owner::adopt(memory, nullptr, {memory.stream().get()});
  }

  /** Frees it now in the order of another stream, such as the last one to use it. If that fails,
   *  it is still owned.
   */
  template <bool = CUDALOAD_PER_THREAD_STREAM>
  bool free_on(const StreamView& last_user) {
    if (*this && !CUDALOAD_CHECK(cuMemFreeAsync(this->get(), last_user))) return false;
    static_cast<void>(this->release());
    return true;
  }
};

/** A memory pool that someone else owns. It converts to and from `CUmemoryPool`. */
class MemoryPoolView : public HandleView<CUmemoryPool> {
 public:
  using HandleView::HandleView;
  CUDALOAD_NO_VIEW_OF_TEMPORARY(MemoryPoolView);
  MemoryPoolView() = default;

  /** `count` uninitialized elements, on a stream of the current context. Zero gives an empty one.
   */
  template <typename T, bool = CUDALOAD_PER_THREAD_STREAM>
  [[nodiscard]] PooledBuffer<T> allocate(std::size_t count, const StreamView& stream = {}) const {
    const std::size_t bytes = detail::bytes_for<T>(count);
    CUdeviceptr address = 0;
    if (bytes == 0 || !CUDALOAD_CHECK(cuMemAllocFromPoolAsync(&address, bytes, get(), stream),
                                      {bytes, " bytes."}))
      return {};
    return PooledBuffer<T>::adopt({address, count, stream});
  }

  /** Gives unused memory back to the device, down to `bytes_to_keep`. Memory counts as unused once
   *  the host has waited for the stream that freed it.
   */
  bool trim(std::size_t bytes_to_keep = 0) const {
    return CUDALOAD_CHECK(cuMemPoolTrimTo(get(), bytes_to_keep));
  }
  /** The bytes that it holds of the device's memory. */
  [[nodiscard]] std::size_t reserved_bytes() const {
    return bytes_of(CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT);
  }
  /** The bytes of those that buffers have. */
  [[nodiscard]] std::size_t used_bytes() const {
    return bytes_of(CU_MEMPOOL_ATTR_USED_MEM_CURRENT);
  }

 private:
  [[nodiscard]] std::size_t bytes_of(CUmemPool_attribute attribute) const {
    cuuint64_t bytes = 0;
    CUDALOAD_CHECK(cuMemPoolGetAttribute(get(), attribute, &bytes));
    return static_cast<std::size_t>(bytes);
  }
};

namespace detail {

struct MemoryPoolTraits : OwnerTraits<MemoryPoolView> {
  static constexpr bool in_context = false;
  static constexpr const char* call = "cuMemPoolDestroy";
  static CUresult destroy(const View& pool) noexcept { return cuMemPoolDestroy(pool); }
};

}  // namespace detail

/** Owns a pool that keeps freed memory until it is trimmed or destroyed; the device's default pool
 *  gives it back at every synchronization. Its buffers may outlast it.
 */
class MemoryPool : public Owner<MemoryPool, detail::MemoryPoolTraits> {
 public:
  using Owner::Owner;

  /** An empty pool on the device. It is an error if the device or driver has no pools. */
  explicit MemoryPool(Device device) {
    CUmemPoolProps properties{};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = device;
    CUmemoryPool pool = nullptr;
    cuuint64_t keep = UINT64_MAX;
    if (CUDALOAD_CHECK(cuMemPoolCreate(&pool, &properties)) && own(pool) &&
        !CUDALOAD_CHECK(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep)))
      close();
  }
};

CUDALOAD_END_NAMESPACE
// NOLINTEND(modernize-use-nodiscard)
