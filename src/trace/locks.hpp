// Locks need no care for `fork` here, because a child starts a session of its own.
#pragma once

#include <chrono>
#include <mutex>

#include "platform/process.hpp"

namespace cudaload::trace {

using Lock = std::unique_lock<std::mutex>;

/// It gives up in the end. Windows ends the other threads first, whatever they hold, and a signal's
/// handler may call `exit` on the thread that holds the mutex.
inline Lock lock_at_exit(std::mutex& mutex) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  Lock lock(mutex, std::defer_lock);
  while (!lock.try_lock() && std::chrono::steady_clock::now() < deadline) platform::sleep_briefly();
  return lock;
}

}  // namespace cudaload::trace
