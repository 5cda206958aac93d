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

// Such as from an error handler. The outer call has been counted already.
constexpr unsigned nested_ticket = ~0U;
thread_local bool is_in_legacy_call = false;

// Two contexts that get the same one only wait for each other needlessly.
unsigned crossing_of(const void* context) {
  return static_cast<unsigned>(key_of(context).first % std::tuple_size_v<Crossings>);
}

int begin_between_frees(void* stream, unsigned mode) {
  const auto begin = driver(cuStreamBeginCapture_v2);
  const platform::Lock lock(state().gate);
  return begin(stream, mode);
}

// Each side counts itself before it reads the other's count, so one of them sees the other.
bool close_briefly(Crossing& crossing) {
  ++crossing.starting_captures;
  const auto until = Clock::now() + longest_hold;
  while (crossing.legacy_calls != 0 && Clock::now() < until) std::this_thread::yield();
  return crossing.legacy_calls == 0;
}

}  // namespace

unsigned enter_legacy_call() {
  if (std::exchange(is_in_legacy_call, true)) return nested_ticket;
  void* context = nullptr;
  driver(cuCtxGetCurrent)(&context);
  const unsigned ticket = crossing_of(context);
  Crossing& crossing = state().crossings[ticket];
  for (++crossing.legacy_calls; crossing.starting_captures != 0; ++crossing.legacy_calls) {
    --crossing.legacy_calls;
    while (crossing.starting_captures != 0) std::this_thread::yield();
  }
  return ticket;
}

void leave_legacy_call(unsigned ticket) {
  if (ticket == nested_ticket) return;
  --state().crossings[ticket].legacy_calls;
  is_in_legacy_call = false;
}

int begin_capture(void* stream, unsigned mode) {
  unsigned flags = 0;
  void* context = nullptr;
  if (driver(cuStreamGetFlags)(stream, &flags) != CUDA_SUCCESS ||
      (flags & non_blocking_stream) != 0 ||
      driver(cuStreamGetCtx)(stream, &context) != CUDA_SUCCESS)
    return begin_between_frees(stream, mode);
  Crossing& crossing = state().crossings[crossing_of(context)];
  const platform::Uninterrupted uninterrupted;
  const auto deadline = Clock::now() + longest_wait;
  while (!close_briefly(crossing) && Clock::now() < deadline) {
    --crossing.starting_captures;
    platform::sleep_briefly();
  }
  const int result = begin_between_frees(stream, mode);
  --crossing.starting_captures;
  return result;
}

}  // namespace cudaload::runtime
