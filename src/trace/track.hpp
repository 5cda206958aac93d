// Carries one thread's records to the thread that writes the timeline.
//
// Recording a call takes a fraction of the time that putting it into JSON does. What the reader has
// not come to when the buffer is full goes to a scratch file, so a burst of calls neither waits for
// it nor takes more memory.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "platform/output.hpp"
#include "trace/points.hpp"

namespace cudaload::trace {

/// For one writer and one reader. Records are read whole, and in order.
class Track {
 public:
  /// Room for that many words, of which commit() then says how many were written.
  Word* reserve(std::size_t words, const std::string& scratch_folder) {
    if (used_.load(std::memory_order_relaxed) + words > buffer_.size()) make_room(scratch_folder);
    return buffer_.data() + used_.load(std::memory_order_relaxed);
  }

  void commit(const Word* end) {
    used_.store(static_cast<std::size_t>(end - buffer_.data()), std::memory_order_release);
  }

  /// How many calls of take() bring all that has been committed.
  std::size_t blocks_waiting(bool is_at_exit);

  /// Replaces `words` with the oldest records.
  void take(std::vector<Word>& words);

 private:
  void make_room(const std::string& scratch_folder);

  /// The first word is kept for the length of a block in the scratch file.
  static constexpr std::size_t first = 1;
  std::array<Word, 16384> buffer_;
  std::atomic<std::size_t> used_{first};

  std::mutex mutex_;
  std::size_t taken_ = first;
  std::optional<platform::Output> scratch_;
  std::size_t blocks_ = 0;  ///< In the scratch file.
  std::uint64_t write_position_ = 0;
  std::uint64_t read_position_ = 0;
};

}  // namespace cudaload::trace
