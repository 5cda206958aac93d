/** @file
 *  Events. Failures are reported as error.hpp says; owner.hpp has the rules for threads.
 */
#pragma once

#include <cudaload/stream.hpp>

// NOLINTBEGIN(modernize-use-nodiscard): an action's result matters only if nothing is thrown.
CUDALOAD_BEGIN_NAMESPACE

/** An event that someone else owns. It converts to and from `CUevent`, which is `cudaEvent_t`. */
class EventView : public HandleView<CUevent> {
 public:
  CUDALOAD_HANDLE_VIEW(EventView, CUevent);

  /** Marks the work that the stream has been given so far. */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool record(const StreamView& stream = {},
                                               Caller caller = Caller::here()) const {
    return detail::StreamUse<PerThread>(stream, "record", caller) &&
           CUDALOAD_CALL(cuEventRecord(get(), stream));
  }
  /** Waits for the marked work. */
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool synchronize(Caller caller = Caller::here()) const {
    return CUDALOAD_CALL(cuEventSynchronize(get()));
  }
  /** Whether the marked work is done. Unfinished work is no error. */
  [[nodiscard]] CUDALOAD_LOCAL bool query(Caller caller = Caller::here()) const {
    const CUresult result = cuEventQuery(get());
    return result != CUDA_ERROR_NOT_READY &&
           detail::check({"cuEventQuery", caller.file, caller.line}, result);
  }
};

/** Waits for both events, and gives the milliseconds between them. It is an error if either was
 *  never recorded or has `CU_EVENT_DISABLE_TIMING`.
 */
[[nodiscard]] CUDALOAD_LOCAL inline float elapsed_milliseconds(const EventView& start,
                                                               const EventView& end,
                                                               Caller caller = Caller::here()) {
  float milliseconds = 0;
  if (start.synchronize(caller) && end.synchronize(caller)) {
    CUDALOAD_CALL(cuEventElapsedTime(&milliseconds, start, end),
                  "Both events must be recorded, with timing enabled.");
  }
  return milliseconds;
}

namespace detail {

struct EventTraits : OwnerTraits<EventView> {
  static constexpr const char* call = "cuEventDestroy";
  CUDALOAD_LOCAL static CUresult destroy(const View& event) noexcept {
    return cuEventDestroy(event);
  }
};

}  // namespace detail

/** Owns an event. */
class Event : public Owner<Event, detail::EventTraits> {
 public:
  CUDALOAD_OWNER(Event);

  /** A new event in the current context, which can be timed. */
  CUDALOAD_LOCAL Event(Caller caller = Caller::here()) : Event(CU_EVENT_DEFAULT, caller) {}
  /** With `CU_EVENT_*` flags. `CU_EVENT_DISABLE_TIMING` makes it cheaper to record. */
  CUDALOAD_LOCAL explicit Event(unsigned flags, Caller caller = Caller::here()) {
    CUevent event = nullptr;
    if (CUDALOAD_CALL(cuEventCreate(&event, flags))) own(caller, event);
  }
};

CUDALOAD_END_NAMESPACE
// NOLINTEND(modernize-use-nodiscard)
