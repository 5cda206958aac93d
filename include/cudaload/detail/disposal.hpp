// Destroys a resource in its own context, from any thread, unless that context took it along.
#pragma once

#include <cudaload/detail/optional_calls.hpp>
#include <cudaload/detail/records.hpp>
#include <cudaload/error.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

// The first call of several that failed. A driver that is shutting down frees everything itself.
struct Failure {
  CUresult result = CUDA_SUCCESS;
  const char* call = "";

  void note(CUresult next, const char* next_call) noexcept {
    if (result == CUDA_SUCCESS && next != CUDA_ERROR_DEINITIALIZED) *this = {next, next_call};
  }
  [[nodiscard]] bool check() const { return detail::check({call, __FILE__, __LINE__}, result); }
  void swallow() const noexcept {
    if (result != CUDA_SUCCESS) defer(Error({call, __FILE__, __LINE__}, describe(result), {}));
  }
};

inline void attach(Record& record, CUcontext context) noexcept {
  record.context = context;
  if (context == nullptr) return;
  record.context_record = hold({context});
  record.has_context_id =
      has_context_ids && cuCtxGetId(context, &record.context_id) == CUDA_SUCCESS;
}

inline bool means_destroyed(CUresult result) noexcept {
  return result == CUDA_ERROR_CONTEXT_IS_DESTROYED || result == CUDA_ERROR_INVALID_CONTEXT;
}

// A primary context keeps its handle across a reset, but gets a new id. The old handles and
// addresses may by then belong to other resources.
inline bool lost_its_context(const Record& record) noexcept {
  if (record.context_record != nullptr && record.context_record->was_reset) return true;
  if (!record.has_context_id) return false;
  unsigned long long id = 0;
  const CUresult result = cuCtxGetId(record.context, &id);
  return result == CUDA_SUCCESS ? id != record.context_id : means_destroyed(result);
}

// While a stream is being captured, the driver frees memory only for a thread in relaxed mode. An
// attempt in any other mode would also spoil the capture.
inline CUresult destroy_despite_capture(Record& record) noexcept {
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  const bool relaxed =
      has_capture_modes && cuThreadExchangeStreamCaptureMode(&mode) == CUDA_SUCCESS;
  const CUresult result = record.destroy(true);
  if (relaxed) cuThreadExchangeStreamCaptureMode(&mode);
  return result;
}

inline void destroy_in_context(Record& record, Failure& failure) noexcept {
  if (record.context == nullptr) return failure.note(record.destroy(true), record.call);
  if (lost_its_context(record)) return failure.note(record.destroy(false), record.call);
  CUcontext current = nullptr;
  if (cuCtxGetCurrent(&current) == CUDA_SUCCESS && current == record.context)
    return failure.note(destroy_despite_capture(record), record.call);

  // In another context the handle could name something else, so the choice is to try again or leak.
  CUresult pushed = cuCtxPushCurrent(record.context);
  if (means_destroyed(pushed)) return failure.note(record.destroy(false), record.call);
  if (pushed != CUDA_SUCCESS) pushed = cuCtxPushCurrent(record.context);
  if (pushed != CUDA_SUCCESS) return failure.note(pushed, "cuCtxPushCurrent");
  failure.note(destroy_despite_capture(record), record.call);
  failure.note(cuCtxPopCurrent(&current), "cuCtxPopCurrent");
}

// Ends one use of the record, which may be null.
inline void drop(Record* record, Failure& failure) noexcept {
  if (record == nullptr || !let_go(*record)) return;
  if (record->owned) destroy_in_context(*record, failure);
  drop(record->parent, failure);
  drop(record->context_record, failure);
  delete record;
}

inline void drop_quietly(Record* record) noexcept {
  Failure failure;
  drop(record, failure);
  failure.swallow();
}

}  // namespace detail
CUDALOAD_END_NAMESPACE
