// A mutex for global use.
#pragma once

#include <mutex>

#include "platform/process.hpp"

#if !defined(_WIN32) && defined(_LIBCPP_VERSION)
#include <pthread.h>
#endif

namespace cudaload::platform {

#ifdef _WIN32
/// A slim reader/writer lock. Before Visual Studio 17.10, std::mutex has a constructor to run, and
/// a first call may come before that.
class Mutex {
 public:
  void lock();
  void unlock();

 private:
  void* state_ = nullptr;
};
#elif defined(_LIBCPP_VERSION)
/// On macOS and musl, libc++'s std::mutex has a destructor, and a last call may come after that.
class Mutex {
 public:
  void lock() { pthread_mutex_lock(&state_); }
  void unlock() { pthread_mutex_unlock(&state_); }

 private:
  pthread_mutex_t state_ = PTHREAD_MUTEX_INITIALIZER;
};
#else
using Mutex = std::mutex;
#endif
static_assert((static_cast<void>(Mutex{}), true), "A global mutex must be a constant at first");

/// Holds a mutex, such that no forked child inherits it locked.
class Lock {
 public:
  explicit Lock(Mutex& mutex) : guard_(mutex) {}

 private:
  Uninterrupted uninterrupted_;
  std::lock_guard<Mutex> guard_;
};

}  // namespace cudaload::platform
