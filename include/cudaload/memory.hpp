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
  CUDALOAD_LOCAL static CUresult destroy(const ViewType& memory) noexcept {
    return cuMemFree(memory.get());
  }
};

template <typename ViewType>
struct HostMemoryTraits : OwnerTraits<ViewType> {
  static constexpr const char* call = "cuMemFreeHost";
  CUDALOAD_LOCAL static CUresult destroy(const ViewType& memory) noexcept {
    return cuMemFreeHost(to_pointer<void>(memory.get()));
  }
};

template <typename T>
struct RegistrationTraits : OwnerTraits<MappedSpan<T>> {
  static constexpr const char* call = "cuMemHostUnregister";
  CUDALOAD_LOCAL static CUresult destroy(const MappedSpan<T>& memory) noexcept {
    return cuMemHostUnregister(to_pointer<void>(memory.get()));
  }
};

template <typename T>
CUDALOAD_LOCAL T* allocate_pinned(std::size_t count, unsigned flags, Caller caller) {
  const std::size_t bytes = bytes_for<T>(count, caller);
  void* data = nullptr;
  const bool made =
      bytes != 0 && CUDALOAD_CALL(cuMemHostAlloc(&data, bytes, flags), {bytes, " bytes."});
  return made ? static_cast<T*>(data) : nullptr;
}

// Adds the device's address to pinned memory, or undoes the pinning.
template <typename Traits, typename T>
CUDALOAD_LOCAL MappedSpan<T> map_or_undo(T* data, std::size_t count, Caller caller) {
  CUdeviceptr address = 0;
  const CUresult result =
      cuMemHostGetDevicePointer(&address, to_pointer<void>(to_address(data)), 0);
  const MappedSpan<T> mapped(data, count, address);
  if (result == CUDA_SUCCESS) return mapped;
  Traits::destroy(mapped);
  check({"cuMemHostGetDevicePointer", caller.file, caller.line}, result);
  return {};
}

}  // namespace detail

/** Owns memory on the device. */
template <typename T>
class DeviceBuffer : public Owner<DeviceBuffer<T>, detail::DeviceMemoryTraits<DeviceSpan<T>>> {
 public:
  CUDALOAD_OWNER(DeviceBuffer);
  CUDALOAD_NO_PART_OF_TEMPORARY(DeviceBuffer);
  /** Owns nothing. */
  CUDALOAD_LOCAL DeviceBuffer() = default;

  /** Allocates `count` elements. */
  CUDALOAD_LOCAL explicit DeviceBuffer(std::size_t count, Caller caller = Caller::here()) {
    const std::size_t bytes = detail::bytes_for<T>(count, caller);
    CUdeviceptr address = 0;
    if (bytes != 0 && CUDALOAD_CALL(cuMemAlloc(&address, bytes), {bytes, " bytes."}))
      this->own(caller, {address, count});
    this->expect(count != 0);
  }
};

/** Owns page-locked host memory, which a stream can copy while the host goes on. */
template <typename T>
class PinnedBuffer : public Owner<PinnedBuffer<T>, detail::HostMemoryTraits<HostSpan<T>>> {
 public:
  CUDALOAD_OWNER(PinnedBuffer);
  CUDALOAD_NO_PART_OF_TEMPORARY(PinnedBuffer);
  /** Owns nothing. */
  CUDALOAD_LOCAL PinnedBuffer() = default;

  /** Allocates `count` elements, with `CU_MEMHOSTALLOC_*` flags. */
  CUDALOAD_LOCAL explicit PinnedBuffer(std::size_t count, unsigned flags = 0,
                                       Caller caller = Caller::here()) {
    this->own(caller, {detail::allocate_pinned<T>(count, flags, caller), count});
    this->expect(count != 0);
  }
};

/** Owns page-locked host memory that kernels can read and write. */
template <typename T>
class MappedBuffer : public Owner<MappedBuffer<T>, detail::HostMemoryTraits<MappedSpan<T>>> {
 public:
  CUDALOAD_OWNER(MappedBuffer);
  CUDALOAD_NO_PART_OF_TEMPORARY(MappedBuffer);
  CUDALOAD_NOT_ON_TEMPORARY(MappedBuffer, device, );
  /** Owns nothing. */
  CUDALOAD_LOCAL MappedBuffer() = default;

  /** Allocates `count` elements, with further `CU_MEMHOSTALLOC_*` flags. */
  CUDALOAD_LOCAL explicit MappedBuffer(std::size_t count, unsigned flags = 0,
                                       Caller caller = Caller::here()) {
    if (T* host = detail::allocate_pinned<T>(count, flags | CU_MEMHOSTALLOC_DEVICEMAP, caller))
      this->own(caller,
                detail::map_or_undo<detail::HostMemoryTraits<MappedSpan<T>>>(host, count, caller));
    this->expect(count != 0);
  }
};

/** Keeps the program's own memory page-locked and mapped. The memory must outlast it. */
template <typename T>
class RegisteredMemory : public Owner<RegisteredMemory<T>, detail::RegistrationTraits<T>> {
 public:
  CUDALOAD_OWNER(RegisteredMemory);
  CUDALOAD_NO_PART_OF_TEMPORARY(RegisteredMemory);
  CUDALOAD_NOT_ON_TEMPORARY(RegisteredMemory, device, );
  /** Owns nothing. */
  CUDALOAD_LOCAL RegisteredMemory() = default;

  /** Registers `count` elements, with further `CU_MEMHOSTREGISTER_*` flags. */
  CUDALOAD_LOCAL RegisteredMemory(T* host, std::size_t count, unsigned flags = 0,
                                  Caller caller = Caller::here()) {
    const std::size_t bytes = detail::bytes_for<T>(count, caller);
    void* start = detail::to_pointer<void>(detail::to_address(host));
    flags |= CU_MEMHOSTREGISTER_DEVICEMAP;
    if (bytes != 0 && CUDALOAD_CALL(cuMemHostRegister(start, bytes, flags), {bytes, " bytes."}))
      this->own(caller, detail::map_or_undo<detail::RegistrationTraits<T>>(host, count, caller));
    this->expect(count != 0);
  }
};
/** Deduces the element type from the pointer. */
template <typename T>
RegisteredMemory(T*, std::size_t, unsigned = 0, Caller = Caller::here()) -> RegisteredMemory<T>;

/** Owns managed memory, which the driver moves to the processor that uses it. */
template <typename T>
class ManagedBuffer : public Owner<ManagedBuffer<T>, detail::DeviceMemoryTraits<ManagedSpan<T>>> {
 public:
  CUDALOAD_OWNER(ManagedBuffer);
  CUDALOAD_NO_PART_OF_TEMPORARY(ManagedBuffer);
  /** Owns nothing. */
  CUDALOAD_LOCAL ManagedBuffer() = default;

  /** Allocates `count` elements, with one `CU_MEM_ATTACH_*` flag. */
  CUDALOAD_LOCAL explicit ManagedBuffer(std::size_t count, unsigned flags = CU_MEM_ATTACH_GLOBAL,
                                        Caller caller = Caller::here()) {
    const std::size_t bytes = detail::bytes_for<T>(count, caller);
    CUdeviceptr address = 0;
    if (bytes != 0 && CUDALOAD_CALL(cuMemAllocManaged(&address, bytes, flags), {bytes, " bytes."}))
      this->own(caller, {address, count});
    this->expect(count != 0);
  }
};

/** Starts moving managed memory to a device, or with `CU_DEVICE_CPU` to the host. */
template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename T>
CUDALOAD_MUST_USE CUDALOAD_LOCAL bool prefetch(const ManagedSpan<T>& memory, CUdevice to,
                                               const StreamView& stream = {},
                                               Caller caller = Caller::here()) {
  const detail::StreamUse<PerThread> use(stream, "prefetch", caller);
  if (!use) return false;
  if (memory.empty())
    return !detail::has_failed(memory) || detail::refuse_failed("prefetch", caller);
#if CUDA_VERSION >= 13000
  CUmemLocation location{};
  location.type = to == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE;
  location.id = to == CU_DEVICE_CPU ? 0 : to;
  return CUDALOAD_CALL(cuMemPrefetchAsync(memory.get(), memory.size_bytes(), location, 0, stream));
#else
  return CUDALOAD_CALL(cuMemPrefetchAsync(memory.get(), memory.size_bytes(), to, stream));
#endif
}

CUDALOAD_END_NAMESPACE
