// As much of a CUDA driver as the decoder and the graphics owners call.
#include <cstring>
#include <cudaload/graphics/resource.hpp>

#include "video/fakes/objects.hpp"

namespace {

thread_local std::vector<CUcontext> contexts;
int primary;

struct Registration {
  bool mapped = false;
  alignas(16) std::array<std::uint8_t, fake::buffer_bytes> bytes{};
};

bool is_alive(const void* object) {
  const std::lock_guard lock(fake::state().mutex);
  return fake::state().live.count(object) == 1;
}

CUresult check_stream(CUstream stream) {
  return stream == nullptr || stream == CU_STREAM_LEGACY || is_alive(stream)
             ? CUDA_SUCCESS
             : fake::misuse("a stream was used after its end");
}

CUresult set_mapped(CUgraphicsResource resource, CUstream stream, bool mapped) {
  if (!is_alive(resource)) return fake::misuse("a resource was used after its end");
  if (std::exchange(reinterpret_cast<Registration*>(resource)->mapped, mapped) == mapped) {
    return mapped ? CUDA_ERROR_ALREADY_MAPPED : CUDA_ERROR_NOT_MAPPED;
  }
  return check_stream(stream);
}

template <typename Value>
CUresult give(Value* to, Value value) {
  *to = value;
  return CUDA_SUCCESS;
}

}  // namespace

fake::State& fake::state() {
  static State state;
  return state;
}
CUcontext fake::current_context() { return contexts.empty() ? nullptr : contexts.back(); }
CUdeviceptr fake::allocate(std::size_t bytes, const char* kind) {
  return reinterpret_cast<std::uintptr_t>(track(new std::uint8_t[bytes], kind));
}
CUresult fake::release(CUdeviceptr address) {
  if (forget(bytes_at(address))) delete[] bytes_at(address);
  return CUDA_SUCCESS;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
// How the tests get at the state.
CUresult cuGetExportTable(const void** table, const CUuuid*) {
  return give<const void*>(table, &fake::state());
}

CUresult cuInit(unsigned) { return fake::enter(__func__, fake::releases); }
CUresult cuDriverGetVersion(int* version) { return give(version, CUDA_VERSION); }
CUresult cuDeviceGetCount(int* count) { return give(count, 9); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return give(device, ordinal); }
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) {
  return give(context, reinterpret_cast<CUcontext>(&primary));
}
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return CUDA_SUCCESS; }
CUresult cuCtxGetCurrent(CUcontext* context) { return give(context, fake::current_context()); }
extern "C" CUresult cuCtxGetId(CUcontext, unsigned long long* id) { return give(id, 1ULL); }
CUresult cuCtxPushCurrent(CUcontext context) {
  contexts.push_back(context);
  return CUDA_SUCCESS;
}
CUresult cuCtxPopCurrent(CUcontext*) {
  contexts.pop_back();
  return CUDA_SUCCESS;
}

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned, int) {
  ENTER(works);
  return fake::make<int>(stream, "stream");
}
CUresult cuStreamSynchronize(CUstream stream) {
  ENTER(works);
  return check_stream(stream);
}
CUresult cuStreamIsCapturing(CUstream, CUstreamCaptureStatus* status) {
  return fake::state().is_capturing ? CUDA_ERROR_STREAM_CAPTURE_IMPLICIT
                                    : give(status, CU_STREAM_CAPTURE_STATUS_NONE);
}
CUresult cuStreamDestroy(CUstream stream) { return fake::destroy<int>(stream); }

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  ENTER(works);
  return give(address, fake::allocate(bytes, "memory"));
}
CUresult cuMemFree(CUdeviceptr address) { return fake::release(address); }
CUresult cuMemHostAlloc(void** data, std::size_t bytes, unsigned) {
  return give<void*>(data, fake::bytes_at(fake::allocate(bytes, "pinned memory")));
}
CUresult cuMemFreeHost(void* data) { return fake::release(reinterpret_cast<std::uintptr_t>(data)); }
CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* copy, CUstream stream) {
  ENTER(works);
  auto* to = copy->dstMemoryType == CU_MEMORYTYPE_HOST ? static_cast<std::uint8_t*>(copy->dstHost)
                                                       : fake::bytes_at(copy->dstDevice);
  for (std::size_t y = 0; y < copy->Height; ++y) {
    std::memcpy(to + y * copy->dstPitch, fake::bytes_at(copy->srcDevice) + y * copy->srcPitch,
                copy->WidthInBytes);
  }
  return check_stream(stream);
}

CUresult cuGraphicsGLRegisterBuffer(CUgraphicsResource* resource, unsigned, unsigned flags) {
  ENTER(works);
  fake::state().register_flags = flags;
  return fake::make<Registration>(resource, "registration");
}
CUresult cuGraphicsUnregisterResource(CUgraphicsResource resource) {
  if (reinterpret_cast<Registration*>(resource)->mapped) fake::misuse("it is still mapped");
  return fake::destroy<Registration>(resource);
}
CUresult cuGraphicsMapResources(unsigned, CUgraphicsResource* resource, CUstream stream) {
  ENTER(works);
  return set_mapped(*resource, stream, true);
}
CUresult cuGraphicsUnmapResources(unsigned, CUgraphicsResource* resource, CUstream stream) {
  ENTER(needs_context);
  return set_mapped(*resource, stream, false);
}
CUresult cuGraphicsResourceGetMappedPointer(CUdeviceptr* address, std::size_t* bytes,
                                            CUgraphicsResource resource) {
  ENTER(works);
  *address = reinterpret_cast<std::uintptr_t>(&reinterpret_cast<Registration*>(resource)->bytes);
  return give(bytes, fake::buffer_bytes);
}

CUresult cuImportExternalMemory(CUexternalMemory* memory,
                                const CUDA_EXTERNAL_MEMORY_HANDLE_DESC* exported) {
  ENTER(works);
  fake::state().memory = *exported;
  return fake::make<int>(memory, "external memory");
}
CUresult cuExternalMemoryGetMappedBuffer(CUdeviceptr* address, CUexternalMemory,
                                         const CUDA_EXTERNAL_MEMORY_BUFFER_DESC* part) {
  ENTER(works);
  return give(address, fake::allocate(part->size, "memory"));
}
CUresult cuDestroyExternalMemory(CUexternalMemory memory) { return fake::destroy<int>(memory); }
CUresult cuImportExternalSemaphore(CUexternalSemaphore* semaphore,
                                   const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC* exported) {
  ENTER(works);
  fake::state().semaphore = *exported;
  return fake::make<int>(semaphore, "semaphore");
}
CUresult cuSignalExternalSemaphoresAsync(const CUexternalSemaphore*,
                                         const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS* how, unsigned,
                                         CUstream) {
  return give(&fake::state().signal, *how);
}
CUresult cuWaitExternalSemaphoresAsync(const CUexternalSemaphore*,
                                       const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS* how, unsigned,
                                       CUstream) {
  return give(&fake::state().wait, *how);
}
CUresult cuDestroyExternalSemaphore(CUexternalSemaphore semaphore) {
  return fake::destroy<int>(semaphore);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
