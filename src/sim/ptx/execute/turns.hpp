// The order of a grid's blocks, when several threads run them.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <set>

namespace cudaload::sim::ptx::execute {

/// Hands out blocks by rising number. It is a block's turn once all before it have ended. All of it
/// is thread-safe.
class Turns {
 public:
  explicit Turns(std::uint64_t blocks) : blocks_(blocks) {}

  /// The next block that no thread has taken, if there is one.
  std::optional<std::uint64_t> take();
  void end(std::uint64_t block);

  /// False if the run is abandoned first.
  bool await(std::uint64_t block);

  /// Makes all threads give up soon.
  void abandon();
  [[nodiscard]] bool is_abandoned() const { return is_abandoned_; }

 private:
  const std::uint64_t blocks_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t next_ = 0;
  std::set<std::uint64_t> running_;
  std::atomic<bool> is_abandoned_{false};
};

}  // namespace cudaload::sim::ptx::execute
