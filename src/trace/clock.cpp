#include "trace/clock.hpp"

#include <chrono>

#include "platform/ticks.hpp"

namespace cudaload::trace {

// The best of a few, since the thread may be put to sleep between reading one clock and the other.
Clock::Reading Clock::read() {
  Reading best{};
  std::uint64_t narrowest = UINT64_MAX;
  for (int tries = 0; tries < 5; ++tries) {
    const std::uint64_t before = platform::ticks();
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    const std::uint64_t width = platform::ticks() - before;
    if (width > narrowest) continue;
    narrowest = width;
    best = {before + width / 2, now.count()};
  }
  return best;
}

double Clock::nanoseconds(std::uint64_t ticks) const {
  if (double none = 0; rate_.load() == none) {
    constexpr std::int64_t long_enough = 1000000;
    Reading now = read();
    while (now.nanoseconds - start_.nanoseconds < long_enough) now = read();
    rate_.compare_exchange_strong(none, static_cast<double>(now.nanoseconds - start_.nanoseconds) /
                                            static_cast<double>(now.ticks - start_.ticks));
  }
  return static_cast<double>(ticks) * rate_.load();
}

double Clock::since_start(std::uint64_t ticks) const {
  return nanoseconds(ticks_between(start_.ticks, ticks));
}

}  // namespace cudaload::trace
