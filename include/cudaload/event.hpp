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
  using HandleView::HandleView;
  CUDALOAD_NO_VIEW_OF_TEMPORARY(EventView);
  EventView() = default;

  /** Marks the work that the stream has been given so far. */
  template <bool = CUDALOAD_PER_THREAD_STREAM>
  bool record(const StreamView& stream = {}) const {
    return CUDALOAD_CHECK(cuEventRecord(get(), stream));
  }
  /** Waits for the marked work. */
  bool synchronize() const { return CUDALOAD_CHECK(cuEventSynchronize(get())); }
  /** Whether the marked work is done. Unfinished work is no error. */
  [[nodiscard]] bool query() const {
    const CUresult result = cuEventQuery(get());
    return result != CUDA_ERROR_NOT_READY &&
           detail::check({"cuEventQuery", __FILE__, __LINE__}, result);
  }
};

/** Waits for both events, and gives the milliseconds between them. It is an error if either was
 *  never recorded or has `CU_EVENT_DISABLE_TIMING`.
 */
[[nodiscard]] inline float elapsed_milliseconds(const EventView& start, const EventView& end) {
  float milliseconds = 0;
  if (start.synchronize() && end.synchronize()) {
    CUDALOAD_CHECK(cuEventElapsedTime(&milliseconds, start, end),
                   "Both events must be recorded, with timing enabled.");
  }
  return milliseconds;
}

namespace detail {

struct EventTraits : OwnerTraits<EventView> {
  static constexpr const char* call = "cuEventDestroy";
  static CUresult destroy(const View& event) noexcept { return cuEventDestroy(event); }
};

}  // namespace detail

/** Owns an event. */
class Event : public Owner<Event, detail::EventTraits> {
 public:
  using Owner::Owner;

  /** A new event in the current context, which can be timed. */
  Event() : Event(CU_EVENT_DEFAULT) {}
  /** With `CU_EVENT_*` flags. `CU_EVENT_DISABLE_TIMING` makes it cheaper to record. */
  explicit Event(unsigned flags) {
    CUevent event = nullptr;
    if (CUDALOAD_CHECK(cuEventCreate(&event, flags))) own(event);
  }
};

CUDALOAD_END_NAMESPACE
// NOLINTEND(modernize-use-nodiscard)
