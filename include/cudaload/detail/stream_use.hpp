// No thread may use the legacy default stream while a stream that it waits for is being captured.
// The driver spoils the capture if one does, and can crash if that call meets the capture's start
// or end.
#pragma once

#include <cudaload/detail/ownership.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

// For code that is compiled once for all source files.
template <bool PerThread>
CUDALOAD_LOCAL CUstream named(CUstream stream) noexcept {
  if (stream != nullptr) return stream;
  return PerThread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}

// While one for the legacy stream lives, `Graph::capture` delays its start and its end.
class CaptureDelay {
 public:
  CUDALOAD_LOCAL explicit CaptureDelay(CUstream stream) noexcept
      : holds_(stream == CU_STREAM_LEGACY) {
    if (holds_) ticket_ = cudaload_blocking_enter();
  }
  CUDALOAD_LOCAL ~CaptureDelay() {
    if (holds_) cudaload_blocking_leave(ticket_);
  }
  CaptureDelay(const CaptureDelay&) = delete;
  CaptureDelay& operator=(const CaptureDelay&) = delete;

  [[nodiscard]] CUDALOAD_LOCAL bool holds() const noexcept { return holds_; }

 private:
  bool holds_;
  unsigned ticket_ = 0;
};

// Whether the call waits for its stream, which is then a default one.
enum class Waits : bool { no, yes };

// Reports an error if a stream cannot be used now. If it can, that holds while this lives.
// `PerThread` has to be the including file's own setting, because cuda.h renames the call below.
template <bool PerThread>
class StreamUse {
 public:
  CUDALOAD_LOCAL StreamUse(CUstream stream, Waits waits, const char* operation, Caller caller)
      : delay_(named<PerThread>(stream)), allowed_(allows(stream, waits, operation, caller)) {}
  template <typename View>
  CUDALOAD_LOCAL_TEMPLATE StreamUse(const View& stream, const char* operation, Caller caller)
      : delay_(named<PerThread>(stream.get())),
        allowed_(usable(stream, operation, caller) &&
                 allows(stream.get(), Waits::no, operation, caller)) {}
  CUDALOAD_LOCAL ~StreamUse() = default;
  StreamUse(const StreamUse&) = delete;
  StreamUse& operator=(const StreamUse&) = delete;

  CUDALOAD_LOCAL explicit operator bool() const noexcept { return allowed_; }

 private:
  CUDALOAD_LOCAL bool allows(CUstream stream, Waits waits, const char* operation,
                             Caller caller) const {
    if (!delay_.holds() && waits == Waits::no) return true;
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    const CUresult result = cuStreamIsCapturing(stream, &status);
    if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
      return check({operation, caller.file, caller.line}, result);
    return result != CUDA_SUCCESS || status == CU_STREAM_CAPTURE_STATUS_NONE ||
           CUDALOAD_REFUSE(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, operation,
                           "The default stream is being captured, so nothing can wait for it.");
  }

  CaptureDelay delay_;
  bool allowed_;
};

}  // namespace detail
CUDALOAD_END_NAMESPACE
