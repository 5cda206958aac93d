/** @file
 *  Owners of linear memory, made in the current context. Elements are not initialized. A count of
 *  zero gives an empty buffer, and one whose size overflows is an error. Failures are reported as
 *  error.hpp says; owner.hpp has the rules for threads.
 */
#pragma once

#include <cudaload/span.hpp>
#include <cudaload/stream.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

template <typename ViewType>
struct DeviceMemoryTraits : OwnerTraits<ViewType> {
  static constexpr const char* call = "cuMemFree";
  static CUresult destroy(const ViewType& memory) noexcept { return cuMemFree(memory.get()); }
};

template <typename ViewType>
struct HostMemoryTraits : OwnerTraits<ViewType> {
  static constexpr const char* call = "cuMemFreeHost";
  static CUresult destroy(const ViewType& memory) noexcept {
    return cuMemFreeHost(to_pointer<void>(memory.get()));
  }
};

template <typename T>
struct RegistrationTraits : OwnerTraits<MappedSpan<T>> {
  static constexpr const char* call = "cuMemHostUnregister";
  static CUresult destroy(const MappedSpan<T>& memory) noexcept {
    return cuMemHostUnregister(to_pointer<void>(memory.get()));
  }
};

// Zero if there is nothing to allocate, or the size overflows.
template <typename T>
std::size_t bytes_for(std::size_t count) {
  std::size_t bytes = 0;
  multiply(count, sizeof(T), bytes);
  return bytes;
}

template <typename T>
T* allocate_pinned(std::size_t count, unsigned flags) {
  const std::size_t bytes = bytes_for<T>(count);
  void* data = nullptr;
  const bool made =
      bytes != 0 && CUDALOAD_CHECK(cuMemHostAlloc(&data, bytes, flags), {bytes, " bytes."});
  return made ? static_cast<T*>(data) : nullptr;
}

// Adds the device's address to pinned memory, or undoes the pinning.
template <typename Traits, typename T>
MappedSpan<T> map_or_undo(T* data, std::size_t count) {
  CUdeviceptr address = 0;
  const CUresult result =
      cuMemHostGetDevicePointer(&address, to_pointer<void>(to_address(data)), 0);
  const MappedSpan<T> mapped(data, count, address);
  if (result == CUDA_SUCCESS) return mapped;
  Traits::destroy(mapped);
  check({"cuMemHostGetDevicePointer", __FILE__, __LINE__}, result);
  return {};
}

}  // namespace detail

/** Owns memory on the device. */
template <typename T>
class DeviceBuffer : public Owner<DeviceBuffer<T>, detail::DeviceMemoryTraits<DeviceSpan<T>>> {
 public:
  using DeviceBuffer::Owner::Owner;

  /** Allocates `count` elements. */
  explicit DeviceBuffer(std::size_t count) {
    const std::size_t bytes = detail::bytes_for<T>(count);
    CUdeviceptr address = 0;
    if (bytes != 0 && CUDALOAD_CHECK(cuMemAlloc(&address, bytes), {bytes, " bytes."}))
      this->own({address, count});
  }
};

/** Owns page-locked host memory, which a stream can copy while the host goes on. */
template <typename T>
class PinnedBuffer : public Owner<PinnedBuffer<T>, detail::HostMemoryTraits<HostSpan<T>>> {
 public:
  using PinnedBuffer::Owner::Owner;

  /** Allocates `count` elements, with `CU_MEMHOSTALLOC_*` flags. */
  explicit PinnedBuffer(std::size_t count, unsigned flags = 0) {
    this->own({detail::allocate_pinned<T>(count, flags), count});
  }
};

/** Owns page-locked host memory that kernels can read and write. */
template <typename T>
class MappedBuffer : public Owner<MappedBuffer<T>, detail::HostMemoryTraits<MappedSpan<T>>> {
 public:
  using MappedBuffer::Owner::Owner;

  /** Allocates `count` elements, with further `CU_MEMHOSTALLOC_*` flags. */
  explicit MappedBuffer(std::size_t count, unsigned flags = 0) {
    if (T* host = detail::allocate_pinned<T>(count, flags | CU_MEMHOSTALLOC_DEVICEMAP))
      this->own(detail::map_or_undo<detail::HostMemoryTraits<MappedSpan<T>>>(host, count));
  }
};

/** Keeps the program's own memory page-locked and mapped. The memory must outlast it. */
template <typename T>
class RegisteredMemory : public Owner<RegisteredMemory<T>, detail::RegistrationTraits<T>> {
 public:
  using RegisteredMemory::Owner::Owner;

  /** Registers `count` elements, with further `CU_MEMHOSTREGISTER_*` flags. */
  RegisteredMemory(T* host, std::size_t count, unsigned flags = 0) {
    const std::size_t bytes = detail::bytes_for<T>(count);
    void* start = detail::to_pointer<void>(detail::to_address(host));
    flags |= CU_MEMHOSTREGISTER_DEVICEMAP;
    if (bytes != 0 && CUDALOAD_CHECK(cuMemHostRegister(start, bytes, flags), {bytes, " bytes."}))
      this->own(detail::map_or_undo<detail::RegistrationTraits<T>>(host, count));
  }
};
/** Deduces the element type from the pointer. */
template <typename T>
RegisteredMemory(T*, std::size_t, unsigned = 0) -> RegisteredMemory<T>;

/** Owns managed memory, which the driver moves to the processor that uses it. */
template <typename T>
class ManagedBuffer : public Owner<ManagedBuffer<T>, detail::DeviceMemoryTraits<ManagedSpan<T>>> {
 public:
  using ManagedBuffer::Owner::Owner;

  /** Allocates `count` elements, with one `CU_MEM_ATTACH_*` flag. */
  explicit ManagedBuffer(std::size_t count, unsigned flags = CU_MEM_ATTACH_GLOBAL) {
    const std::size_t bytes = detail::bytes_for<T>(count);
    CUdeviceptr address = 0;
    if (bytes != 0 && CUDALOAD_CHECK(cuMemAllocManaged(&address, bytes, flags), {bytes, " bytes."}))
      this->own({address, count});
  }
};

/** Starts moving managed memory to a device, or with `CU_DEVICE_CPU` to the host. */
template <bool = CUDALOAD_PER_THREAD_STREAM, typename T>
bool prefetch(const ManagedSpan<T>& memory, CUdevice to, const StreamView& stream = {}) {
  if (memory.empty()) return true;
#if CUDA_VERSION >= 13000
  CUmemLocation location{};
  location.type = to == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE;
  location.id = to == CU_DEVICE_CPU ? 0 : to;
  return CUDALOAD_CHECK(cuMemPrefetchAsync(memory.get(), memory.size_bytes(), location, 0, stream));
#else
  return CUDALOAD_CHECK(cuMemPrefetchAsync(memory.get(), memory.size_bytes(), to, stream));
#endif
}

CUDALOAD_END_NAMESPACE
