/** @file
 *  Sharing device memory and events with another process. The handles are plain bytes, to send by
 *  any means. The exporter must keep the resource until the importer has closed it. Failures are
 *  reported as error.hpp says; owner.hpp has the rules for threads.
 */
#pragma once

#include <cudaload/event.hpp>
#include <cudaload/span.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** Names a part of a `cuMemAlloc` allocation. */
struct IpcMemoryHandle {
  CUipcMemHandle allocation{};
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

/** A handle for a DeviceBuffer, or any span of one, in the current context. */
template <typename T>
[[nodiscard]] CUDALOAD_LOCAL IpcMemoryHandle ipc_handle(const DeviceSpan<T>& memory,
                                                        Caller caller = Caller::here()) {
  IpcMemoryHandle handle{};
  if (detail::has_failed(memory)) detail::refuse_failed("ipc_handle", caller);
  CUdeviceptr start = 0;
  std::size_t bytes = 0;
  if (memory.empty() || !CUDALOAD_CALL(cuMemGetAddressRange(&start, &bytes, memory.get())) ||
      !CUDALOAD_CALL(cuIpcGetMemHandle(&handle.allocation, start)))
    return {};
  handle.offset = memory.get() - start;
  handle.bytes = memory.size_bytes();
  return handle;
}

/** What a temporary owns would end before another process could open it. */
template <typename Self, typename Traits>
void ipc_handle(const Owner<Self, Traits>&& owner, Caller caller = Caller::here()) = delete;

/** A handle for an event made with `CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING`. */
[[nodiscard]] CUDALOAD_LOCAL inline CUipcEventHandle ipc_handle(const EventView& event,
                                                                Caller caller = Caller::here()) {
  CUipcEventHandle handle{};
  CUDALOAD_CALL(cuIpcGetEventHandle(&handle, event),
                "The event needs CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING.");
  return handle;
}

/** Opens another process's event in the current context. */
[[nodiscard]] CUDALOAD_LOCAL inline Event open_ipc_event(const CUipcEventHandle& handle,
                                                         Caller caller = Caller::here()) {
  CUevent event = nullptr;
  return Event::adopt(CUDALOAD_CALL(cuIpcOpenEventHandle(&event, handle)) ? event : nullptr,
                      nullptr, {}, caller);
}

/** Elements in another process's allocation. */
template <typename T>
class IpcSpan : public DeviceSpan<T> {
 public:
  CUDALOAD_LOCAL IpcSpan() = default;
  /** `count` elements, `offset` bytes into what `cuIpcOpenMemHandle` mapped at `mapped_at`. */
  CUDALOAD_LOCAL IpcSpan(CUdeviceptr mapped_at, std::size_t offset, std::size_t count) noexcept
      : DeviceSpan<T>(mapped_at + offset, count), mapping_(mapped_at) {}
  CUDALOAD_NO_VIEW_OF_TEMPORARY(IpcSpan);

  /** The address for `cuIpcCloseMemHandle`. */
  [[nodiscard]] CUDALOAD_LOCAL CUdeviceptr mapping() const noexcept { return mapping_; }

 private:
  CUdeviceptr mapping_ = 0;
};

namespace detail {

template <typename T>
struct IpcTraits : OwnerTraits<IpcSpan<T>> {
  static constexpr const char* call = "cuIpcCloseMemHandle";
  CUDALOAD_LOCAL static CUresult destroy(const IpcSpan<T>& memory) noexcept {
    return cuIpcCloseMemHandle(memory.mapping());
  }
};

}  // namespace detail

/** Owns this process's mapping of another's device memory. */
template <typename T>
class IpcBuffer : public Owner<IpcBuffer<T>, detail::IpcTraits<T>> {
 public:
  CUDALOAD_OWNER(IpcBuffer);
  CUDALOAD_NO_PART_OF_TEMPORARY(IpcBuffer);
  /** Owns nothing. */
  CUDALOAD_LOCAL IpcBuffer() = default;

  /** Maps it in the current context. It is an error in the process that made the handle, and if
   *  the bytes are not whole, aligned elements within the allocation.
   */
  CUDALOAD_LOCAL explicit IpcBuffer(const IpcMemoryHandle& handle, Caller caller = Caller::here()) {
    open(handle, caller);
    this->expect(handle.bytes != 0);
  }

 private:
  CUDALOAD_LOCAL void open(const IpcMemoryHandle& handle, Caller caller) {
    const auto offset = static_cast<std::size_t>(handle.offset);
    const auto bytes = static_cast<std::size_t>(handle.bytes);
    CUdeviceptr start = 0;
    std::size_t size = 0;
    if (bytes == 0 ||
        !CUDALOAD_CALL(
            cuIpcOpenMemHandle(&start, handle.allocation, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS)) ||
        !this->own(caller, {start, offset, bytes / sizeof(T)}))
      return;
    const bool valid =
        CUDALOAD_CALL(cuMemGetAddressRange(nullptr, &size, start)) &&
        ((detail::fits(offset, bytes, size) && bytes % sizeof(T) == 0 &&
          offset % alignof(T) == 0) ||
         CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "IpcBuffer", bytes, " bytes at ", offset, " of ",
                         size, " are not whole, aligned elements of ", sizeof(T), " bytes."));
    if (!valid) static_cast<void>(this->close(caller));
  }
};

CUDALOAD_END_NAMESPACE
