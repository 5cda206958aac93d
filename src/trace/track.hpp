// Carries one thread's records to the thread that writes the timeline.
//
// Recording a call takes a fraction of the time that putting it into JSON does. A buffer that fills
// before it is read is set aside in a scratch file, so a burst of calls neither waits for the
// reader nor takes more memory.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "platform/output.hpp"
#include "support/span.hpp"
#include "trace/points.hpp"

namespace cudaload::trace {

/// Where buffers are set aside, and how tracks wake the thread that does it. Thread-safe.
class Scratch {
 public:
  explicit Scratch(std::string folder) : folder_(std::move(folder)) {}

  /// One file. Its space is used again whenever all its blocks have been taken.
  class Shelf {
   public:
    struct Block {
      std::uint64_t position;
      std::size_t words;
    };

    Block put(support::Span<Word> words, const std::string& folder);
    void take(const Block& block, std::vector<Word>& words, bool is_at_exit);

   private:
    std::mutex mutex_;
    std::optional<platform::Output> file_;
    std::uint64_t end_ = 0;
    std::size_t blocks_ = 0;
  };

  /// Tracks share a few, so that many threads do not use up the program's descriptors.
  Shelf& next_shelf() { return shelves_[shelves_given_++ % shelves_.size()]; }
  [[nodiscard]] const std::string& folder() const { return folder_; }
  void request();
  void wait_for_request();

 private:
  std::string folder_;
  std::mutex mutex_;
  std::condition_variable requested_;
  bool is_requested_ = false;
  std::array<Shelf, 8> shelves_;
  std::atomic<std::size_t> shelves_given_{0};
};

/// For one writer and one reader. Records are read whole, and in order.
class Track {
 public:
  /// Room for that many words, of which commit() then says how many were written.
  Word* reserve(std::size_t words, Scratch& scratch) {
    Word* const end = end_.load(std::memory_order_relaxed);
    return end + words <= buffer_->data() + buffer_->size() ? end : make_room(scratch);
  }

  void commit(Word* end) { end_.store(end, std::memory_order_release); }

  /// Moves the full buffer, if there is one, to the file. Any thread may call it.
  void set_aside(Scratch& scratch);

  /// How many calls of take() bring all that has been committed.
  std::size_t blocks_waiting(bool is_at_exit);

  /// Replaces `words` with the oldest records.
  void take(std::vector<Word>& words, bool is_at_exit);

 private:
  using Buffer = std::array<Word, 16384>;

  Word* make_room(Scratch& scratch);
  void write_full(Scratch& scratch);

  std::array<Buffer, 2> buffers_;
  Buffer* buffer_ = buffers_.data();  ///< The one that is being written.
  std::atomic<Word*> end_{buffer_->data()};

  std::mutex mutex_;
  Word* unread_ = buffer_->data();
  support::Span<Word> full_;  ///< What is unread of the other buffer.
  Scratch::Shelf* shelf_ = nullptr;
  std::deque<Scratch::Shelf::Block> blocks_;  ///< Those on the shelf, oldest first.
};

}  // namespace cudaload::trace
