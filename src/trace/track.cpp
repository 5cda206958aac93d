#include "trace/track.hpp"

#include <algorithm>

#include "trace/locks.hpp"

namespace cudaload::trace {

void Track::make_room(const std::string& scratch_folder) {
  const platform::ErrorNumberRestored restored;
  const Lock lock(mutex_);
  std::size_t unread = used_ - taken_;
  if (unread > buffer_.size() / 2) {
    if (!scratch_) scratch_ = platform::Output::scratch(scratch_folder);
    if (blocks_ == 0) write_position_ = read_position_ = 0;
    buffer_[taken_ - 1] = unread;
    const std::string_view block(reinterpret_cast<const char*>(&buffer_[taken_ - 1]),
                                 (unread + 1) * sizeof(Word));
    scratch_->seek(write_position_);
    scratch_->write(block);
    write_position_ += block.size();
    ++blocks_;
    unread = 0;
  }
  std::copy_n(buffer_.data() + taken_, unread, buffer_.data() + first);
  taken_ = first;
  used_ = first + unread;
}

std::size_t Track::blocks_waiting(bool is_at_exit) {
  const Lock lock = is_at_exit ? lock_at_exit(mutex_) : Lock(mutex_);
  if (!lock) return 0;
  return blocks_ + (used_ != taken_ ? 1 : 0);
}

void Track::take(std::vector<Word>& words) {
  const Lock lock(mutex_);
  if (blocks_ == 0) {
    const std::size_t used = used_.load(std::memory_order_acquire);
    words.assign(buffer_.data() + taken_, buffer_.data() + used);
    taken_ = used;
    return;
  }
  Word length = 0;
  scratch_->seek(read_position_);
  scratch_->read(&length, sizeof length);
  words.resize(length);
  scratch_->read(words.data(), length * sizeof(Word));
  read_position_ += (length + 1) * sizeof(Word);
  --blocks_;
}

}  // namespace cudaload::trace
