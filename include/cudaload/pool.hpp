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
  CUDALOAD_LOCAL PooledSpan() = default;
  /** `count` elements from `cuMemAllocAsync` or `cuMemAllocFromPoolAsync`. */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM>
  CUDALOAD_LOCAL_TEMPLATE PooledSpan(CUdeviceptr address, std::size_t count,
                                     CUstream free_on) noexcept
      : DeviceSpan<T>(address, count), stream_(detail::named<PerThread>(free_on)) {}
  CUDALOAD_NO_VIEW_OF_TEMPORARY(PooledSpan);

  /** The stream on which it is to be freed. For a per-thread default stream that is the legacy one,
   *  which waits for every thread's, because another thread may free it.
   */
  [[nodiscard]] CUDALOAD_LOCAL StreamView stream() const noexcept {
    return stream_ == CU_STREAM_PER_THREAD ? CU_STREAM_LEGACY : stream_;
  }

 private:
  friend struct detail::PooledTraits<T>;
  CUstream stream_ = nullptr;
};

namespace detail {

template <typename T>
struct PooledTraits : OwnerTraits<PooledSpan<T>>, BuiltIn {
  CUDALOAD_LOCAL static void describe(const PooledSpan<T>& memory,
                                      cudaload_resource_info& info) noexcept {
    info.kind = CUDALOAD_KIND_POOLED_MEMORY;
    info.handle = memory.stream_;
    info.number = memory.get();
  }
};

}  // namespace detail

/** Owns memory from a pool. It may be used in the order of the stream that allocated it, and goes
 *  back to the pool in that order, without waiting. It keeps a Stream alive; a raw stream must
 *  outlast it. If it ends while a capture is in the way, it goes back after that.
 */
template <typename T>
class PooledBuffer : public Owner<PooledBuffer<T>, detail::PooledTraits<T>> {
 public:
  CUDALOAD_OWNER(PooledBuffer);
  CUDALOAD_NO_PART_OF_TEMPORARY(PooledBuffer);
  /** Owns nothing. */
  CUDALOAD_LOCAL PooledBuffer() = default;

  /** Takes over memory whose stream is in the current context. */
  [[nodiscard]] CUDALOAD_LOCAL static PooledBuffer adopt(const PooledSpan<T>& memory,
                                                         Caller caller = Caller::here()) {
    return PooledBuffer::Owner::adopt(memory, nullptr, {memory.stream().get()}, caller);
  }

  /** Frees it now in the order of another stream, such as the last one to use it. If the driver
   *  refuses, it is still owned.
   */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL_TEMPLATE bool free_on(const StreamView& last_user,
                                                         Caller caller = Caller::here()) {
    if (!detail::usable(last_user, "free_on", caller)) return false;
    if (!*this) return this->close(caller);
    const detail::CaptureDelay delay(detail::named<PerThread>(last_user));
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (cuStreamIsCapturing(last_user, &status) == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT ||
        status != CU_STREAM_CAPTURE_STATUS_NONE) {
      cudaload_resource_set_stream(this->owned_resource(), detail::named<PerThread>(last_user));
      return this->close(caller);
    }
    if (!CUDALOAD_CALL(cuMemFreeAsync(this->get(), last_user))) return false;
    static_cast<void>(this->release());
    return true;
  }
};

/** A memory pool that someone else owns. It converts to and from `CUmemoryPool`. */
class MemoryPoolView : public HandleView<CUmemoryPool> {
 public:
  CUDALOAD_HANDLE_VIEW(MemoryPoolView, CUmemoryPool);

  /** `count` uninitialized elements, on a stream of the current context. Zero gives an empty one.
   */
  template <typename T, bool PerThread = CUDALOAD_PER_THREAD_STREAM>
  [[nodiscard]] CUDALOAD_LOCAL PooledBuffer<T> allocate(std::size_t count,
                                                        const StreamView& stream = {},
                                                        Caller caller = Caller::here()) const {
    cudaload_capture_catch_up();
    const detail::StreamUse<PerThread> use(stream, "allocate", caller);
    if (!use) return detail::failed<PooledBuffer<T>>();
    const std::size_t bytes = detail::bytes_for<T>(count, caller);
    CUdeviceptr address = 0;
    if (bytes == 0 ||
        !CUDALOAD_CALL(cuMemAllocFromPoolAsync(&address, bytes, get(), stream), {bytes, " bytes."}))
      return count == 0 ? PooledBuffer<T>() : detail::failed<PooledBuffer<T>>();
    return PooledBuffer<T>::adopt({address, count, detail::named<PerThread>(stream)}, caller);
  }

  /** Gives unused memory back to the device, down to `bytes_to_keep`. Memory counts as unused once
   *  the host has waited for the stream that freed it.
   */
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool trim(std::size_t bytes_to_keep = 0,
                                             Caller caller = Caller::here()) const {
    cudaload_capture_catch_up();
    return CUDALOAD_CALL(cuMemPoolTrimTo(get(), bytes_to_keep));
  }
  /** The bytes that it holds of the device's memory. */
  [[nodiscard]] CUDALOAD_LOCAL std::size_t reserved_bytes(Caller caller = Caller::here()) const {
    return bytes_of(CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, caller);
  }
  /** The bytes of those that buffers have. */
  [[nodiscard]] CUDALOAD_LOCAL std::size_t used_bytes(Caller caller = Caller::here()) const {
    return bytes_of(CU_MEMPOOL_ATTR_USED_MEM_CURRENT, caller);
  }

 private:
  [[nodiscard]] CUDALOAD_LOCAL std::size_t bytes_of(CUmemPool_attribute attribute,
                                                    Caller caller) const {
    cuuint64_t bytes = 0;
    CUDALOAD_CALL(cuMemPoolGetAttribute(get(), attribute, &bytes));
    return static_cast<std::size_t>(bytes);
  }
};

namespace detail {

struct MemoryPoolTraits : OwnerTraits<MemoryPoolView> {
  static constexpr bool in_context = false;
  static constexpr const char* call = "cuMemPoolDestroy";
  CUDALOAD_LOCAL static CUresult destroy(const View& pool) noexcept {
    return cuMemPoolDestroy(pool);
  }
};

}  // namespace detail

/** Owns a pool that keeps freed memory until it is trimmed or destroyed; the device's default pool
 *  gives it back at every synchronization. Its buffers may outlast it.
 */
class MemoryPool : public Owner<MemoryPool, detail::MemoryPoolTraits> {
 public:
  CUDALOAD_OWNER(MemoryPool);
  /** Owns nothing. */
  CUDALOAD_LOCAL MemoryPool() = default;

  /** An empty pool on the device. It is an error if the device or driver has no pools. */
  CUDALOAD_LOCAL explicit MemoryPool(Device device, Caller caller = Caller::here()) {
    CUmemPoolProps properties{};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = device;
    CUmemoryPool pool = nullptr;
    cuuint64_t keep = UINT64_MAX;
    if (CUDALOAD_CALL(cuMemPoolCreate(&pool, &properties)) && own(caller, pool) &&
        !CUDALOAD_CALL(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep)))
      static_cast<void>(close(caller));
  }
};

CUDALOAD_END_NAMESPACE
// NOLINTEND(modernize-use-nodiscard)
