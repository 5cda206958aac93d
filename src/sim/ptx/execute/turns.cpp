#include "sim/ptx/execute/turns.hpp"

namespace cudaload::sim::ptx::execute {

std::optional<std::uint64_t> Turns::take() {
  const std::lock_guard lock(mutex_);
  if (next_ == blocks_) return std::nullopt;
  running_.insert(running_.end(), next_);
  return next_++;
}

void Turns::end(std::uint64_t block) {
  const std::lock_guard lock(mutex_);
  if (block == *running_.begin()) changed_.notify_all();
  running_.erase(block);
}

bool Turns::await(std::uint64_t block) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return is_abandoned_ || block == *running_.begin(); });
  return !is_abandoned_;
}

void Turns::abandon() {
  const std::lock_guard lock(mutex_);
  is_abandoned_ = true;
  changed_.notify_all();
}

}  // namespace cudaload::sim::ptx::execute
