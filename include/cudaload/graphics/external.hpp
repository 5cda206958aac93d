/** @file
 *  Memory and semaphores that Vulkan or Direct3D has exported, imported into the current context.
 *  A file descriptor belongs to the driver once its import has succeeded; a Windows handle stays
 *  the caller's. Failures are reported as error.hpp says; owner.hpp has the rules for threads.
 */
#pragma once

#include <cudaload/array.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace graphics {

/** Imported memory that someone else owns. It converts to and from `CUexternalMemory`. */
class ExternalMemoryView : public HandleView<CUexternalMemory> {
 public:
  CUDALOAD_HANDLE_VIEW(ExternalMemoryView, CUexternalMemory);

  /** `count` elements from `offset` bytes on, as a buffer that keeps the import alive. It is an
   *  error if they are not all within the memory, or the offset is not aligned for them.
   */
  template <typename T = std::uint8_t>
  [[nodiscard]] CUDALOAD_LOCAL DeviceBuffer<T> buffer(std::size_t count, std::size_t offset = 0,
                                                      Caller caller = Caller::here()) const {
    if (offset % alignof(T) != 0) {
      CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "buffer", "Offset ", offset,
                      " is not a multiple of ", alignof(T), ".");
      return cudaload::detail::failed<DeviceBuffer<T>>();
    }
    CUDA_EXTERNAL_MEMORY_BUFFER_DESC part{};
    part.offset = offset;
    part.size = cudaload::detail::bytes_for<T>(count, caller);
    CUdeviceptr address = 0;
    const bool made =
        part.size != 0 && CUDALOAD_CALL(cuExternalMemoryGetMappedBuffer(&address, get(), &part),
                                        {part.size, " bytes from ", offset, " on."});
    if (made) return DeviceBuffer<T>::adopt({address, count}, nullptr, {get()}, caller);
    return count == 0 ? DeviceBuffer<T>() : cudaload::detail::failed<DeviceBuffer<T>>();
  }

  /** An image, as an array that keeps the import alive. The shape must be the exporter's, with
   *  `CUDA_ARRAY3D_COLOR_ATTACHMENT` for a render target; see array_of().
   */
  [[nodiscard]] CUDALOAD_LOCAL MipmappedArray
  mipmapped_array(const CUDA_ARRAY3D_DESCRIPTOR& shape, unsigned levels = 1, std::size_t offset = 0,
                  Caller caller = Caller::here()) const {
    CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC image{};
    image.offset = offset;
    image.arrayDesc = shape;
    image.numLevels = levels;
    CUmipmappedArray array = nullptr;
    const bool made = CUDALOAD_CALL(cuExternalMemoryGetMappedMipmappedArray(&array, get(), &image));
    return made ? MipmappedArray::adopt(array, nullptr, {get()}, caller) : MipmappedArray();
  }
};

/** An imported semaphore that someone else owns. It converts to and from `CUexternalSemaphore`.
 *  A value is that of a timeline or fence, or the key of a keyed mutex; a binary one has none.
 */
class ExternalSemaphoreView : public HandleView<CUexternalSemaphore> {
 public:
  CUDALOAD_HANDLE_VIEW(ExternalSemaphoreView, CUexternalSemaphore);

  // NOLINTBEGIN(modernize-use-nodiscard)
  /** Signals it once the stream's earlier work is done. */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool signal(const StreamView& stream = {},
                                               std::uint64_t value = 0,
                                               Caller caller = Caller::here()) const {
    const cudaload::detail::StreamUse<PerThread> use(stream, "signal", caller);
    if (!use) return false;
    CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS how{};
    how.params.fence.value = how.params.keyedMutex.key = value;
    CUexternalSemaphore raw = get();
    return CUDALOAD_CALL(cuSignalExternalSemaphoresAsync(&raw, &how, 1, stream));
  }
  /** Makes the stream's later work wait for it. A binary semaphore's signal must have been
   *  submitted already. Only a keyed mutex can time out.
   */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool wait(const StreamView& stream = {}, std::uint64_t value = 0,
                                             unsigned timeout_ms = ~0U,
                                             Caller caller = Caller::here()) const {
    const cudaload::detail::StreamUse<PerThread> use(stream, "wait", caller);
    if (!use) return false;
    CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS how{};
    how.params.fence.value = how.params.keyedMutex.key = value;
    how.params.keyedMutex.timeoutMs = timeout_ms;
    CUexternalSemaphore raw = get();
    return CUDALOAD_CALL(cuWaitExternalSemaphoresAsync(&raw, &how, 1, stream));
  }
  // NOLINTEND(modernize-use-nodiscard)
};

namespace detail {

using ExternalMemoryTraits =
    cudaload::detail::BuiltInTraits<ExternalMemoryView, CUDALOAD_KIND_EXTERNAL_MEMORY>;

struct ExternalSemaphoreTraits : OwnerTraits<ExternalSemaphoreView> {
  static constexpr const char* call = "cuDestroyExternalSemaphore";
  CUDALOAD_LOCAL static CUresult destroy(const View& semaphore) noexcept {
    return cuDestroyExternalSemaphore(semaphore);
  }
};

}  // namespace detail

/** Owns an import of memory. */
class ExternalMemory : public Owner<ExternalMemory, detail::ExternalMemoryTraits> {
 public:
  CUDALOAD_OWNER(ExternalMemory);
  /** Owns nothing. */
  CUDALOAD_LOCAL ExternalMemory() = default;

  /** Imports any kind that the C API can describe. */
  CUDALOAD_LOCAL explicit ExternalMemory(const CUDA_EXTERNAL_MEMORY_HANDLE_DESC& exported,
                                         Caller caller = Caller::here()) {
    CUexternalMemory memory = nullptr;
    if (CUDALOAD_CALL(cuImportExternalMemory(&memory, &exported),
                      {"Type ", static_cast<int>(exported.type), ", ", exported.size, " bytes."})) {
      own(caller, memory);
    }
  }

  /** From `vkGetMemoryFdKHR`. The size and `dedicated` must be those of the allocation. */
  [[nodiscard]] CUDALOAD_LOCAL static ExternalMemory from_fd(int fd, std::size_t bytes,
                                                             bool dedicated = false,
                                                             Caller caller = Caller::here()) {
    auto exported = describe(CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD, bytes, dedicated);
    exported.handle.fd = fd;
    return ExternalMemory(exported, caller);
  }
  /** From a Windows handle. Direct3D's resources count as dedicated without being told. */
  [[nodiscard]] CUDALOAD_LOCAL static ExternalMemory from_win32(CUexternalMemoryHandleType type,
                                                                void* handle, std::size_t bytes,
                                                                bool dedicated = false,
                                                                Caller caller = Caller::here()) {
    auto exported = describe(type, bytes,
                             dedicated || type == CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE ||
                                 type == CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_RESOURCE ||
                                 type == CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_RESOURCE_KMT);
    exported.handle.win32.handle = handle;
    return ExternalMemory(exported, caller);
  }

 private:
  CUDALOAD_LOCAL static CUDA_EXTERNAL_MEMORY_HANDLE_DESC describe(CUexternalMemoryHandleType type,
                                                                  std::size_t bytes,
                                                                  bool dedicated) noexcept {
    CUDA_EXTERNAL_MEMORY_HANDLE_DESC exported{};
    exported.type = type;
    exported.size = bytes;
    exported.flags = dedicated ? CUDA_EXTERNAL_MEMORY_DEDICATED : 0;
    return exported;
  }
};

/** Owns an import of a semaphore. The driver needs its signals and waits done before it ends. */
class ExternalSemaphore : public Owner<ExternalSemaphore, detail::ExternalSemaphoreTraits> {
 public:
  CUDALOAD_OWNER(ExternalSemaphore);
  /** Owns nothing. */
  CUDALOAD_LOCAL ExternalSemaphore() = default;

  /** Imports any kind that the C API can describe. */
  CUDALOAD_LOCAL explicit ExternalSemaphore(const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC& exported,
                                            Caller caller = Caller::here()) {
    CUexternalSemaphore semaphore = nullptr;
    if (CUDALOAD_CALL(cuImportExternalSemaphore(&semaphore, &exported),
                      {"Type ", static_cast<int>(exported.type), "."})) {
      own(caller, semaphore);
    }
  }

  /** A binary or timeline semaphore from `vkGetSemaphoreFdKHR`. */
  [[nodiscard]] CUDALOAD_LOCAL static ExternalSemaphore from_fd(int fd, bool timeline = false,
                                                                Caller caller = Caller::here()) {
    CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC exported{};
    exported.type = timeline ? CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD
                             : CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD;
    exported.handle.fd = fd;
    return ExternalSemaphore(exported, caller);
  }
  /** From a Windows handle, such as that of a Direct3D 12 fence. */
  [[nodiscard]] CUDALOAD_LOCAL static ExternalSemaphore from_win32(
      CUexternalSemaphoreHandleType type, void* handle, Caller caller = Caller::here()) {
    CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC exported{};
    exported.type = type;
    exported.handle.win32.handle = handle;
    return ExternalSemaphore(exported, caller);
  }
};

}  // namespace graphics
CUDALOAD_END_NAMESPACE
