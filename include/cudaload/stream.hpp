/** @file
 *  Streams. Failures are reported as error.hpp says; owner.hpp has the rules for threads.
 *
 *  `CUDA_API_PER_THREAD_DEFAULT_STREAM` renames `cu*` functions by macro. Every function of the
 *  layer that calls one of those is a template on that setting, so that source files with and
 *  without it get different symbols, and can still pass owners to each other.
 */
#pragma once

#include <cudaload/context.hpp>
#include <cudaload/detail/callback.hpp>

// NOLINTBEGIN(modernize-use-nodiscard): an action's result matters only if nothing is thrown.
CUDALOAD_BEGIN_NAMESPACE

/** A stream that someone else owns. A null one is the calling file's default stream. It converts
 *  to and from `CUstream`, which is also `cudaStream_t`.
 */
class StreamView : public HandleView<CUstream>, public detail::Fallible {
 public:
  CUDALOAD_HANDLE_VIEW(StreamView, CUstream);

  /** Waits for its work. */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool synchronize(Caller caller = Caller::here()) const {
    cudaload_capture_catch_up();
    return detail::StreamUse<PerThread>(*this, "synchronize", caller) &&
           CUDALOAD_CALL(cuStreamSynchronize(get()));
  }
  /** Whether its work is done. Unfinished work is no error. */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM>
  [[nodiscard]] CUDALOAD_LOCAL bool query(Caller caller = Caller::here()) const {
    const detail::StreamUse<PerThread> use(*this, "query", caller);
    if (!use) return false;
    const CUresult result = cuStreamQuery(get());
    return result != CUDA_ERROR_NOT_READY &&
           detail::check({"cuStreamQuery", caller.file, caller.line}, result);
  }
  /** Makes its later work wait for the event's latest record. */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool wait(CUevent event, unsigned flags = 0,
                                             Caller caller = Caller::here()) const {
    return detail::StreamUse<PerThread>(*this, "wait", caller) &&
           CUDALOAD_CALL(cuStreamWaitEvent(get(), event, flags));
  }

  /** Calls `function()` on a thread of the driver once the earlier work is done, and holds later
   *  work back until it returns. After a fatal error it is destroyed without being called. In a
   *  capture, the graph keeps it and calls it on each replay. Neither it nor the destructors of
   *  what it captures may call CUDA. What it throws goes to take_error().
   */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename Function>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool launch_host_function(Function function,
                                                             Caller caller = Caller::here()) const {
    CUstreamCaptureStatus status{};
    const detail::StreamUse<PerThread> use(*this, "launch_host_function", caller);
    if (!use || !CUDALOAD_CALL(cuStreamIsCapturing(get(), &status))) return false;
    auto* callback = new (std::nothrow) detail::Callback<Function>(std::move(function), caller);
    if (callback == nullptr)
      return CUDALOAD_REFUSE(CUDA_ERROR_OUT_OF_MEMORY, "launch_host_function", "On the host.");
    return status == CU_STREAM_CAPTURE_STATUS_NONE
               ? detail::add_callback<PerThread>(get(), callback, caller)
               : detail::capture_callback<PerThread>(get(), callback, caller);
  }

  /** Its `CU_STREAM_*` flags. */
  template <bool = CUDALOAD_PER_THREAD_STREAM>
  [[nodiscard]] CUDALOAD_LOCAL unsigned flags(Caller caller = Caller::here()) const {
    unsigned value = 0;
    if (detail::usable(*this, "flags", caller)) CUDALOAD_CALL(cuStreamGetFlags(get(), &value));
    return value;
  }
  /** Its priority; lower numbers run first. */
  template <bool = CUDALOAD_PER_THREAD_STREAM>
  [[nodiscard]] CUDALOAD_LOCAL int priority(Caller caller = Caller::here()) const {
    int value = 0;
    if (detail::usable(*this, "priority", caller))
      CUDALOAD_CALL(cuStreamGetPriority(get(), &value));
    return value;
  }
  /** Its context. */
  template <bool = CUDALOAD_PER_THREAD_STREAM>
  [[nodiscard]] CUDALOAD_LOCAL ContextView context(Caller caller = Caller::here()) const {
    CUcontext value = nullptr;
    if (detail::usable(*this, "context", caller)) CUDALOAD_CALL(cuStreamGetCtx(get(), &value));
    return value;
  }
};

namespace detail {

using StreamTraits = BuiltInTraits<StreamView, CUDALOAD_KIND_STREAM>;

}  // namespace detail

/** Owns a stream. Work that is still queued when it ends runs to completion. */
class Stream : public Owner<Stream, detail::StreamTraits> {
 public:
  CUDALOAD_OWNER(Stream);

  /** A new stream in the current context. */
  CUDALOAD_LOCAL Stream(Caller caller = Caller::here()) : Stream(CU_STREAM_DEFAULT, 0, caller) {}
  /** With `CU_STREAM_*` flags, and a priority that the driver clamps to the context's range. */
  CUDALOAD_LOCAL explicit Stream(unsigned stream_flags, int stream_priority = 0,
                                 Caller caller = Caller::here()) {
    CUstream stream = nullptr;
    if (CUDALOAD_CALL(cuStreamCreateWithPriority(&stream, stream_flags, stream_priority)))
      own(caller, stream);
    expect(true);
  }
};

CUDALOAD_END_NAMESPACE
// NOLINTEND(modernize-use-nodiscard)
