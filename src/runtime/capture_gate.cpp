#include "runtime/capture_gate.hpp"

#include <chrono>

#include "runtime/driver.hpp"
#include "runtime/state.hpp"

namespace cudaload::runtime {
namespace {

constexpr unsigned non_blocking_flag = 1;
// A call that lasts this long is waiting for the GPU or running an error handler. Either of those
// may be waiting for the thread that captures.
constexpr std::chrono::seconds longest_wait{1};

bool meets_legacy_stream(void* stream) {
  unsigned flags = 0;
  return driver(cuStreamGetFlags)(stream, &flags) == CUDA_SUCCESS &&
         (flags & non_blocking_flag) == 0;
}

int begin_between_frees(void* stream, unsigned mode) {
  const auto begin = driver(cuStreamBeginCapture_v2);
  const platform::Lock lock(state().gate);
  return begin(stream, mode);
}

}  // namespace

// Each side counts itself before it reads the other's count, so one of them sees the other.
void enter_blocking_call() {
  State& shared = state();
  for (++shared.blocking_calls; shared.starting_captures != 0; ++shared.blocking_calls) {
    --shared.blocking_calls;
    const platform::Uninterrupted uninterrupted;
    platform::sleep_briefly();
  }
}

void leave_blocking_call() { --state().blocking_calls; }

int begin_capture(void* stream, unsigned mode) {
  if (!meets_legacy_stream(stream)) return begin_between_frees(stream, mode);
  State& shared = state();
  const platform::Uninterrupted uninterrupted;
  ++shared.starting_captures;
  const auto deadline = std::chrono::steady_clock::now() + longest_wait;
  while (shared.blocking_calls != 0 && std::chrono::steady_clock::now() < deadline)
    platform::sleep_briefly();
  const int result = begin_between_frees(stream, mode);
  --shared.starting_captures;
  return result;
}

}  // namespace cudaload::runtime
