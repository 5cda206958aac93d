#include "runtime/capture_gate.hpp"

#include "runtime/driver.hpp"
#include "runtime/state.hpp"

namespace cudaload::runtime {
namespace {

constexpr int shut = -1;
constexpr unsigned non_blocking_flag = 1;
// Calls give way to a waiting capture, but not for ever: it may be waiting for their own thread.
constexpr int most_pauses = 1000;

thread_local int calls_here = 0;

bool meets_legacy_stream(void* stream) {
  unsigned flags = 0;
  return driver(cuStreamGetFlags)(stream, &flags) == CUDA_SUCCESS &&
         (flags & non_blocking_flag) == 0;
}

}  // namespace

void enter_blocking_call() {
  State& shared = state();
  for (int i = 0; i < most_pauses && shared.waiting_captures != 0; ++i) platform::sleep_briefly();
  for (int calls = 0; !shared.blocking_calls.compare_exchange_weak(calls, calls + 1);) {
    if (calls != shut) continue;
    platform::sleep_briefly();
    calls = 0;
  }
  ++calls_here;
}

void leave_blocking_call() {
  --calls_here;
  --state().blocking_calls;
}

int begin_capture(void* stream, unsigned mode) {
  const auto begin = driver(cuStreamBeginCapture_v2);
  State& shared = state();
  // An error handler runs inside the call that failed, and cannot wait for that.
  if (calls_here != 0 || !meets_legacy_stream(stream)) {
    const platform::Lock lock(shared.gate);
    return begin(stream, mode);
  }
  for (++shared.waiting_captures;; platform::sleep_briefly()) {
    const platform::Lock lock(shared.gate);
    int none = 0;
    if (!shared.blocking_calls.compare_exchange_strong(none, shut)) continue;
    const int result = begin(stream, mode);
    shared.blocking_calls = 0;
    --shared.waiting_captures;
    return result;
  }
}

}  // namespace cudaload::runtime
