// A lock for a few instructions. Unlike std::mutex it is never destroyed on any platform, so that
// owners can use it while the process exits, and its header is quick to compile.
#pragma once

#include <atomic>
#include <cudaload/detail/namespace.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

class SpinLock {
 public:
  explicit SpinLock(std::atomic<bool>& flag) noexcept : flag_(flag) {
    while (flag_.exchange(true, std::memory_order_acquire)) {
    }
  }
  ~SpinLock() { flag_.store(false, std::memory_order_release); }
  SpinLock(const SpinLock&) = delete;
  SpinLock& operator=(const SpinLock&) = delete;

 private:
  std::atomic<bool>& flag_;
};

}  // namespace detail
CUDALOAD_END_NAMESPACE
