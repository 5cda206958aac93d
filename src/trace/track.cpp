#include "trace/track.hpp"

#include <cstring>
#include <stdexcept>
#include <utility>

#include "trace/locks.hpp"

namespace cudaload::trace {

Scratch::Shelf::Block Scratch::Shelf::put(support::Span<Word> words, const std::string& folder) {
  const Lock lock(mutex_);
  if (!file_) file_ = platform::Output::scratch(folder);
  if (blocks_ == 0) end_ = 0;
  const std::size_t bytes = words.size() * sizeof(Word);
  file_->seek(end_);
  file_->write({reinterpret_cast<const char*>(words.begin()), bytes});
  ++blocks_;
  return {std::exchange(end_, end_ + bytes), words.size()};
}

void Scratch::Shelf::take(const Block& block, std::vector<Word>& words, bool is_at_exit) {
  const Lock lock = is_at_exit ? lock_at_exit(mutex_) : Lock(mutex_);
  if (!lock) throw std::runtime_error("a thread stopped while it was setting calls aside");
  words.resize(block.words);
  file_->seek(block.position);
  file_->read(words.data(), block.words * sizeof(Word));
  --blocks_;
}

void Scratch::request() {
  const Lock lock(mutex_);
  is_requested_ = true;
  requested_.notify_one();
}

void Scratch::wait_for_request() {
  Lock lock(mutex_);
  requested_.wait(lock, [this] { return std::exchange(is_requested_, false); });
}

Word* Track::make_room(Scratch& scratch) {
  const platform::ErrorNumberRestored restored;
  const Lock lock(mutex_);
  const auto unread = static_cast<std::size_t>(end_ - unread_);
  if (unread <= buffer_->size() / 2) {
    std::memmove(buffer_->data(), unread_, unread * sizeof(Word));
    unread_ = buffer_->data();
    return end_ = unread_ + unread;
  }
  write_full(scratch);
  full_ = {unread_, unread};
  buffer_ = buffer_ == &buffers_.front() ? &buffers_.back() : &buffers_.front();
  scratch.request();
  return end_ = unread_ = buffer_->data();
}

void Track::set_aside(Scratch& scratch) {
  const Lock lock(mutex_);
  write_full(scratch);
}

void Track::write_full(Scratch& scratch) {
  if (full_.empty()) return;
  if (shelf_ == nullptr) shelf_ = &scratch.next_shelf();
  blocks_.push_back(shelf_->put(full_, scratch.folder()));
  full_ = {};
}

std::size_t Track::blocks_waiting(bool is_at_exit) {
  const Lock lock = is_at_exit ? lock_at_exit(mutex_) : Lock(mutex_);
  if (!lock) return 0;
  return blocks_.size() + (full_.empty() ? 0 : 1) + (end_ == unread_ ? 0 : 1);
}

void Track::take(std::vector<Word>& words, bool is_at_exit) {
  const Lock lock(mutex_);
  if (!blocks_.empty()) {
    shelf_->take(blocks_.front(), words, is_at_exit);
    blocks_.pop_front();
  } else if (!full_.empty()) {
    words.assign(full_.begin(), full_.end());
    full_ = {};
  } else {
    Word* const end = end_.load(std::memory_order_acquire);
    words.assign(std::exchange(unread_, end), end);
  }
}

}  // namespace cudaload::trace
