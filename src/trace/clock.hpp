// Turns ticks into nanoseconds.
#pragma once

#include <atomic>
#include <cstdint>

namespace cudaload::trace {

/// Thread-safe. The rate is measured once, at the first question, so that answers keep their order.
class Clock {
 public:
  Clock() : start_(read()) {}

  [[nodiscard]] double nanoseconds(std::uint64_t ticks) const;
  [[nodiscard]] double since_start(std::uint64_t ticks) const;

  /// The time on the system's steady clock, which all processes share.
  [[nodiscard]] std::int64_t steady_nanoseconds(std::uint64_t ticks) const {
    return start_.nanoseconds + static_cast<std::int64_t>(since_start(ticks));
  }

 private:
  struct Reading {
    std::uint64_t ticks;
    std::int64_t nanoseconds;
  };
  static Reading read();

  Reading start_;
  mutable std::atomic<double> rate_{0};
};

/// Never negative, although a thread may move between cores whose clocks differ a little.
inline std::uint64_t ticks_between(std::uint64_t start, std::uint64_t end) {
  return end > start ? end - start : 0;
}

}  // namespace cudaload::trace
