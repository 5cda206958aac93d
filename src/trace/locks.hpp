// Locks need no care for `fork` here, because a child starts a session of its own.
#pragma once

#include <chrono>
#include <mutex>
#include <utility>

#include "platform/process.hpp"

namespace cudaload::trace {

using Lock = std::unique_lock<std::mutex>;

/// Holds a mutex for a call. A signal's handler may call `exit` while its thread has a turn, and
/// exit handlers then make calls. Their turns at that mutex do not wait for it, and are false.
class Turn {
 public:
  explicit Turn(std::mutex& mutex) : outer_(std::exchange(innermost, &mutex)) {
    if (outer_ != &mutex) lock_ = Lock(mutex);
  }
  ~Turn() {
    if (lock_) lock_.unlock();
    innermost = outer_;
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  explicit operator bool() const { return lock_.owns_lock(); }

  /// Whether this thread has one.
  static bool is_taken(const std::mutex& mutex) { return innermost == &mutex; }

 private:
  static inline thread_local const std::mutex* innermost = nullptr;
  const std::mutex* const outer_;
  Lock lock_;
};

/// It gives up in the end. Windows ends the other threads first, whatever they hold, and a signal's
/// handler may call `exit` on the thread that holds the mutex.
inline Lock lock_at_exit(std::mutex& mutex) {
  if (Turn::is_taken(mutex)) return {};
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  Lock lock(mutex, std::defer_lock);
  while (!lock.try_lock() && std::chrono::steady_clock::now() < deadline) platform::sleep_briefly();
  return lock;
}

}  // namespace cudaload::trace
