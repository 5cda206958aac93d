#include "runtime/disposal.hpp"

#include "runtime/driver.hpp"

namespace cudaload::runtime {
namespace {

constexpr unsigned relaxed_capture_mode = 2;
constexpr unsigned buffer_id_attribute = 7;
enum CaptureStatus : int { not_capturing, capturing, capture_spoiled };

Optional has_buffer_ids("cuPointerGetAttribute");
Optional has_capture_modes("cuThreadExchangeStreamCaptureMode");
Optional has_context_ids("cuCtxGetId");

bool means_destroyed(int result) {
  return result == CUDA_ERROR_CONTEXT_IS_DESTROYED || result == CUDA_ERROR_INVALID_CONTEXT;
}

// Makes a context current for a scope. While a stream is being captured, the driver allocates and
// frees only for a thread in relaxed mode, and an attempt in another mode spoils the capture.
class InContext {
 public:
  InContext(void* context, cudaload_failure& failure) : failure_(failure) {
    void* current = nullptr;
    if (driver(cuCtxGetCurrent)(&current) != CUDA_SUCCESS || current != context) {
      // In another context a handle could name something else, so try again rather than leak.
      result_ = driver(cuCtxPushCurrent_v2)(context);
      if (result_ != CUDA_SUCCESS && !means_destroyed(result_))
        result_ = driver(cuCtxPushCurrent_v2)(context);
      pushed_ = result_ == CUDA_SUCCESS;
    }
    relaxed_ = result_ == CUDA_SUCCESS && has_capture_modes &&
               driver(cuThreadExchangeStreamCaptureMode)(&mode_) == CUDA_SUCCESS;
  }
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext() {
    if (relaxed_) driver(cuThreadExchangeStreamCaptureMode)(&mode_);
    void* popped = nullptr;
    if (pushed_) note(failure_, driver(cuCtxPopCurrent_v2)(&popped), "cuCtxPopCurrent");
  }

  [[nodiscard]] int result() const { return result_; }

 private:
  cudaload_failure& failure_;
  int result_ = CUDA_SUCCESS;
  unsigned mode_ = relaxed_capture_mode;
  bool pushed_ = false;
  bool relaxed_ = false;
};

bool has_another_buffer_id(const cudaload_resource& witness) {
  unsigned long long id = 0;
  const int result = driver(cuPointerGetAttribute)(&id, buffer_id_attribute, witness.info.number);
  if (result == CUDA_SUCCESS) return id != witness.context_id;
  return result == CUDA_ERROR_INVALID_VALUE || means_destroyed(result);
}

// After a reset, the old handles and addresses may belong to other resources.
bool lost_its_context(const cudaload_resource& resource) {
  if (resource.context != nullptr && resource.context->was_reset) return true;
  if (resource.is_witness) return witness_is_gone(resource);
  if (resource.witness != nullptr) return witness_is_gone(*resource.witness);
  if (!resource.has_context_id) return false;
  unsigned long long id = 0;
  const int result = driver(cuCtxGetId)(resource.info.context, &id);
  return result == CUDA_SUCCESS ? id != resource.context_id : means_destroyed(result);
}

// The legacy stream answers with an error while a stream that it would wait for is captured.
CaptureStatus capture_status(void* stream) {
  int status = not_capturing;
  const int result = driver(cuStreamIsCapturing)(stream, &status);
  if (result == CUDA_SUCCESS) return static_cast<CaptureStatus>(status);
  return result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT ? capturing : not_capturing;
}

// False if the stream is not part of a capture.
bool read_capture(void* stream, int& status, unsigned long long& id) {
  return stream != legacy_stream() && capture_status(stream) != not_capturing &&
         driver(cuStreamGetCaptureInfo_v2)(stream, &status, &id, nullptr, nullptr, nullptr) ==
             CUDA_SUCCESS;
}

// The program may destroy a stream that no owner has, once its buffers have ended.
bool stream_is_sure_to_exist(const cudaload_resource& memory) {
  if (memory.info.handle == legacy_stream() || memory.info.handle == per_thread_stream())
    return true;
  const platform::Lock lock(state().mutex);
  return memory.parent != nullptr && memory.parent->owned;
}

// cuCtxSynchronize would spoil any capture. Freeing ordinary memory waits for all of the context's
// work too, and spoils none. A pool counts memory as used until it is freed on some stream.
bool free_after_all_work(const cudaload_resource& memory, cudaload_failure& failure) {
  unsigned long long byte = 0;
  const int allocated = driver(cuMemAlloc_v2)(&byte, 1);
  if (allocated == CUDA_ERROR_OUT_OF_MEMORY) return false;
  void* stream = nullptr;
  if (!note(failure, allocated, "cuMemAlloc") ||
      !note(failure, driver(cuMemFree_v2)(byte), "cuMemFree") ||
      !note(failure, driver(cuStreamCreate)(&stream, non_blocking_stream), "cuStreamCreate"))
    return true;
  const int result = driver(cuMemFreeAsync)(memory.info.number, stream);
  // A graph that has not been launched has allocated nothing.
  if (!memory.from_capture || result != CUDA_ERROR_INVALID_VALUE)
    note(failure, result, "cuMemFreeAsync");
  note(failure, driver(cuStreamSynchronize)(stream), "cuStreamSynchronize");
  note(failure, driver(cuStreamDestroy_v2)(stream), "cuStreamDestroy");
  return true;
}

// A capture can free only what it has allocated itself. Other memory has to wait for its end.
bool free_pooled(const cudaload_resource& memory, cudaload_failure& failure) {
  if (memory.was_postponed && !stream_is_sure_to_exist(memory))
    return free_after_all_work(memory, failure);
  void* stream = memory.info.handle;
  // A graph may be replayed on any stream.
  if (memory.from_capture && active_capture(stream) != memory.capture_id)
    return free_after_all_work(memory, failure);
  const platform::Lock lock(state().gate);
  if (!memory.from_capture) {
    // This may be another thread, with another per-thread stream. The legacy one waits for all.
    if (stream == per_thread_stream()) stream = legacy_stream();
    if (capture_status(stream) != not_capturing) return false;
  }
  note(failure, driver(cuMemFreeAsync)(memory.info.number, stream), "cuMemFreeAsync");
  return true;
}

// The legacy stream waits for every thread's own. While it cannot be used, the mapping has to wait.
bool unmap(const cudaload_resource_info& info, cudaload_failure& failure) {
  void* stream =
      as_handle(info.number) == per_thread_stream() ? legacy_stream() : as_handle(info.number);
  const platform::Lock lock(state().gate);
  if (stream == legacy_stream() && capture_status(stream) != not_capturing) return false;
  note(failure, driver(cuGraphicsUnmapResources)(1, &info.handle, stream),
       "cuGraphicsUnmapResources");
  return true;
}

void disable_peer(const cudaload_resource_info& info, cudaload_failure& failure) {
  const int result = info.number != 0 ? driver(cuCtxDisablePeerAccess)(info.handle) : CUDA_SUCCESS;
  // A reset of the peer ends the access.
  if (result != CUDA_ERROR_PEER_ACCESS_NOT_ENABLED) note(failure, result, "cuCtxDisablePeerAccess");
}

bool destroy(const cudaload_resource& resource, cudaload_failure& failure) {
  const cudaload_resource_info& info = resource.info;
  const auto by = [&](Entry<I32(Ptr)> entry, const char* call) {
    note(failure, driver(entry)(info.handle), call);
  };
  switch (info.kind) {
    case CUDALOAD_KIND_CUSTOM:
      if (resource.is_witness) {
        note(failure, driver(cuMemFree_v2)(info.number), "cuMemFree");
      } else {
        note(failure, info.end(info.data, CUDALOAD_ENDING_DESTROY), info.call);
      }
      break;
    case CUDALOAD_KIND_CONTEXT: by(cuCtxDestroy_v2, "cuCtxDestroy"); break;
    case CUDALOAD_KIND_PRIMARY_CONTEXT:
      note(failure, driver(cuDevicePrimaryCtxRelease_v2)(static_cast<int>(info.number)),
           "cuDevicePrimaryCtxRelease");
      break;
    case CUDALOAD_KIND_STREAM: by(cuStreamDestroy_v2, "cuStreamDestroy"); break;
    case CUDALOAD_KIND_ARRAY: by(cuArrayDestroy, "cuArrayDestroy"); break;
    case CUDALOAD_KIND_MIPMAPPED_ARRAY:
      by(cuMipmappedArrayDestroy, "cuMipmappedArrayDestroy");
      break;
    case CUDALOAD_KIND_EXTERNAL_MEMORY:
      by(cuDestroyExternalMemory, "cuDestroyExternalMemory");
      break;
    case CUDALOAD_KIND_GRAPHICS_RESOURCE:
      by(cuGraphicsUnregisterResource, "cuGraphicsUnregisterResource");
      break;
    case CUDALOAD_KIND_PEER_ACCESS: disable_peer(info, failure); break;
    case CUDALOAD_KIND_MAPPING: return unmap(info, failure);
    case CUDALOAD_KIND_POOLED_MEMORY: return free_pooled(resource, failure);
  }
  return true;
}

void destroy_orphan(const cudaload_resource& resource, cudaload_failure& failure) {
  const cudaload_resource_info& info = resource.info;
  if (info.end != nullptr) note(failure, info.end(info.data, CUDALOAD_ENDING_ORPHAN), info.call);
  // A pool's memory outlasts a reset of the context, though the stream does not.
  if (info.kind == CUDALOAD_KIND_POOLED_MEMORY && !resource.from_capture)
    note(failure, driver(cuMemFree_v2)(info.number), "cuMemFree");
}

}  // namespace

bool dispose(cudaload_resource& resource, cudaload_failure& failure) noexcept {
  const cudaload_resource_info& info = resource.info;
  if (info.context == nullptr) return destroy(resource, failure);
  if (!lost_its_context(resource)) {
    const InContext scope(info.context, failure);
    if (scope.result() == CUDA_SUCCESS) return destroy(resource, failure);
    if (!means_destroyed(scope.result())) {
      note(failure, scope.result(), "cuCtxPushCurrent");
      if (info.end != nullptr) info.end(info.data, CUDALOAD_ENDING_FORGET);
      return true;
    }
  }
  destroy_orphan(resource, failure);
  return true;
}

bool note_context_id(cudaload_resource& resource) noexcept {
  if (!has_context_ids) return false;
  resource.has_context_id =
      driver(cuCtxGetId)(resource.info.context, &resource.context_id) == CUDA_SUCCESS;
  return true;
}

void note_capture(cudaload_resource& resource) noexcept {
  int status = not_capturing;
  resource.from_capture = read_capture(resource.info.handle, status, resource.capture_id);
}

std::optional<unsigned long long> active_capture(void* stream) noexcept {
  int status = not_capturing;
  unsigned long long id = 0;
  return read_capture(stream, status, id) && status == capturing ? std::optional(id) : std::nullopt;
}

bool allocate_witness(cudaload_resource& witness) noexcept {
  if (!has_buffer_ids) return false;
  cudaload_failure ignored{};
  const InContext scope(witness.info.context, ignored);
  unsigned long long& address = witness.info.number;
  if (scope.result() != CUDA_SUCCESS || driver(cuMemAlloc_v2)(&address, 1) != CUDA_SUCCESS)
    return false;
  witness.is_witness = driver(cuPointerGetAttribute)(&witness.context_id, buffer_id_attribute,
                                                     address) == CUDA_SUCCESS;
  if (!witness.is_witness) driver(cuMemFree_v2)(address);
  return witness.is_witness;
}

bool witness_is_gone(const cudaload_resource& witness) noexcept {
  cudaload_failure ignored{};
  const InContext scope(witness.info.context, ignored);
  return scope.result() == CUDA_SUCCESS ? has_another_buffer_id(witness)
                                        : means_destroyed(scope.result());
}

}  // namespace cudaload::runtime
