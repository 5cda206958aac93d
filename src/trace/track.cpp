#include "trace/track.hpp"

#include <cstring>
#include <utility>

#include "trace/locks.hpp"

namespace cudaload::trace {
namespace {

std::string_view bytes_in(const Word* words, std::size_t count) {
  return {reinterpret_cast<const char*>(words), count * sizeof(Word)};
}

}  // namespace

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

void Track::set_aside(const Scratch& scratch) {
  const Lock lock(mutex_);
  write_full(scratch);
}

void Track::write_full(const Scratch& scratch) {
  if (full_.empty()) return;
  if (!file_) file_ = platform::Output::scratch(scratch.folder());
  if (blocks_ == 0) write_position_ = read_position_ = 0;
  const Word length = full_.size();
  file_->seek(write_position_);
  file_->write(bytes_in(&length, 1));
  file_->write(bytes_in(full_.begin(), length));
  write_position_ += (length + 1) * sizeof(Word);
  ++blocks_;
  full_ = {};
}

std::size_t Track::blocks_waiting(bool is_at_exit) {
  const Lock lock = is_at_exit ? lock_at_exit(mutex_) : Lock(mutex_);
  if (!lock) return 0;
  return blocks_ + (full_.empty() ? 0 : 1) + (end_ == unread_ ? 0 : 1);
}

void Track::take(std::vector<Word>& words) {
  const Lock lock(mutex_);
  if (blocks_ != 0) {
    Word length = 0;
    file_->seek(read_position_);
    file_->read(&length, sizeof length);
    words.resize(length);
    file_->read(words.data(), length * sizeof(Word));
    read_position_ += (length + 1) * sizeof(Word);
    --blocks_;
  } else if (!full_.empty()) {
    words.assign(full_.begin(), full_.end());
    full_ = {};
  } else {
    Word* const end = end_.load(std::memory_order_acquire);
    words.assign(std::exchange(unread_, end), end);
  }
}

}  // namespace cudaload::trace
