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
class StreamView : public HandleView<CUstream> {
 public:
  using HandleView::HandleView;
  CUDALOAD_NO_VIEW_OF_TEMPORARY(StreamView);
  StreamView() = default;

  /** Waits for its work. */
  template <bool = CUDALOAD_PER_THREAD_STREAM>
  bool synchronize() const {
    return CUDALOAD_CHECK(cuStreamSynchronize(get()));
  }
  /** Whether its work is done. Unfinished work is no error. */
  template <bool = CUDALOAD_PER_THREAD_STREAM>
  [[nodiscard]] bool query() const {
    const CUresult result = cuStreamQuery(get());
    return result != CUDA_ERROR_NOT_READY &&
           detail::check({"cuStreamQuery", __FILE__, __LINE__}, result);
  }
  /** Makes its later work wait for the event's latest record. */
  template <bool = CUDALOAD_PER_THREAD_STREAM>
  bool wait(CUevent event, unsigned flags = 0) const {
    return CUDALOAD_CHECK(cuStreamWaitEvent(get(), event, flags));
  }

  /** Calls `function()` on a thread of the driver once the earlier work is done, and holds later
   *  work back until it returns. After a fatal error it is destroyed without being called. In a
   *  capture, the graph keeps it and calls it on each replay. Neither it nor the destructors of
   *  what it captures may call CUDA. What it throws goes to take_error().
   */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename Function>
  bool launch_host_function(Function function) const {
    CUstreamCaptureStatus status{};
    if (!CUDALOAD_CHECK(cuStreamIsCapturing(get(), &status))) return false;
    auto* callback = new (std::nothrow) detail::Callback<Function>{std::move(function)};
    if (callback == nullptr)
      return CUDALOAD_REJECT(CUDA_ERROR_OUT_OF_MEMORY, "launch_host_function", "On the host.");
    return status == CU_STREAM_CAPTURE_STATUS_NONE
               ? detail::add_callback<PerThread>(get(), callback)
               : detail::capture_callback<PerThread>(get(), callback);
  }

  /** Its `CU_STREAM_*` flags. */
  template <bool = CUDALOAD_PER_THREAD_STREAM>
  [[nodiscard]] unsigned flags() const {
    unsigned value = 0;
    CUDALOAD_CHECK(cuStreamGetFlags(get(), &value));
    return value;
  }
  /** Its priority; lower numbers run first. */
  template <bool = CUDALOAD_PER_THREAD_STREAM>
  [[nodiscard]] int priority() const {
    int value = 0;
    CUDALOAD_CHECK(cuStreamGetPriority(get(), &value));
    return value;
  }
  /** Its context. */
  template <bool = CUDALOAD_PER_THREAD_STREAM>
  [[nodiscard]] ContextView context() const {
    CUcontext value = nullptr;
    CUDALOAD_CHECK(cuStreamGetCtx(get(), &value));
    return value;
  }
};

namespace detail {

struct StreamTraits : OwnerTraits<StreamView> {
  static constexpr const char* call = "cuStreamDestroy";
  static ResourceKey key(const View& stream) noexcept { return {stream.get()}; }
  static CUresult destroy(const View& stream) noexcept { return cuStreamDestroy(stream); }
};

}  // namespace detail

/** Owns a stream. Work that is still queued when it ends runs to completion. */
class Stream : public Owner<Stream, detail::StreamTraits> {
 public:
  using Owner::Owner;

  /** A new stream in the current context. */
  Stream() : Stream(CU_STREAM_DEFAULT) {}
  /** With `CU_STREAM_*` flags, and a priority that the driver clamps to the context's range. */
  explicit Stream(unsigned stream_flags, int stream_priority = 0) {
    CUstream stream = nullptr;
    if (CUDALOAD_CHECK(cuStreamCreateWithPriority(&stream, stream_flags, stream_priority)))
      own(stream);
  }
};

CUDALOAD_END_NAMESPACE
// NOLINTEND(modernize-use-nodiscard)
