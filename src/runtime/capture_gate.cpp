#include "runtime/capture_gate.hpp"

#include <chrono>
#include <thread>

#include "runtime/driver.hpp"
#include "runtime/state.hpp"

namespace cudaload::runtime {
namespace {

using Clock = std::chrono::steady_clock;

// A call that lasts this long is waiting for the GPU or running an error handler. Either of those
// may be waiting for the thread that captures.
constexpr std::chrono::seconds longest_wait{1};
// How long a capture holds new calls back at a time, while it waits for earlier ones.
constexpr std::chrono::microseconds longest_hold{500};

// The ticket of a stream that the legacy one does not wait for, and of a call inside another, such
// as from an error handler.
constexpr unsigned no_crossing = ~0U;
thread_local bool is_in_legacy_call = false;

// Two contexts that get the same one only wait for each other needlessly.
unsigned crossing_of(const void* context) {
  return static_cast<unsigned>(key_of(context).first % std::tuple_size_v<Crossings>);
}

// Each side counts itself before it reads the other's count, so one of them sees the other.
bool close_briefly(Crossing& crossing) {
  ++crossing.changing_captures;
  const auto until = Clock::now() + longest_hold;
  while (crossing.legacy_calls != 0 && Clock::now() < until) std::this_thread::yield();
  return crossing.legacy_calls == 0;
}

unsigned crossing_with(void* stream) {
  unsigned flags = 0;
  void* context = nullptr;
  const bool is_waited_for = driver(cuStreamGetFlags)(stream, &flags) == CUDA_SUCCESS &&
                             (flags & non_blocking_stream) == 0 &&
                             driver(cuStreamGetCtx)(stream, &context) == CUDA_SUCCESS;
  return is_waited_for ? crossing_of(context) : no_crossing;
}

// The lock keeps it apart from the freeing of pooled memory too.
template <typename Change, typename Argument>
int apart_from_legacy_calls(unsigned ticket, Change change, void* stream, Argument argument) {
  Crossing* const crossing = ticket != no_crossing ? &state().crossings[ticket] : nullptr;
  const platform::Uninterrupted uninterrupted;
  const auto deadline = Clock::now() + longest_wait;
  while (crossing != nullptr && !close_briefly(*crossing) && Clock::now() < deadline) {
    --crossing->changing_captures;
    platform::sleep_briefly();
  }
  const platform::Lock lock(state().gate);
  const int result = change(stream, argument);
  if (crossing != nullptr) --crossing->changing_captures;
  return result;
}

}  // namespace

unsigned enter_legacy_call() {
  if (std::exchange(is_in_legacy_call, true)) return no_crossing;
  void* context = nullptr;
  driver(cuCtxGetCurrent)(&context);
  const unsigned ticket = crossing_of(context);
  Crossing& crossing = state().crossings[ticket];
  for (++crossing.legacy_calls; crossing.changing_captures != 0; ++crossing.legacy_calls) {
    --crossing.legacy_calls;
    while (crossing.changing_captures != 0) std::this_thread::yield();
  }
  return ticket;
}

void leave_legacy_call(unsigned ticket) {
  if (ticket == no_crossing) return;
  --state().crossings[ticket].legacy_calls;
  is_in_legacy_call = false;
}

int begin_capture(void* stream, unsigned mode, unsigned& ticket) {
  ticket = crossing_with(stream);
  return apart_from_legacy_calls(ticket, driver(cuStreamBeginCapture_v2), stream, mode);
}

// A stream that is being captured is asked nothing, because some questions spoil a capture.
int end_capture(void* stream, void* graph, unsigned ticket) {
  return apart_from_legacy_calls(ticket, driver(cuStreamEndCapture), stream, graph);
}

}  // namespace cudaload::runtime
