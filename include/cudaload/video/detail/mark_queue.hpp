// Holds the marks of packets until the pictures that begin in them are found.
#pragma once

#include <cudaload/video/detail/facts.hpp>
#include <cudaload/video/packet.hpp>
#include <deque>
#include <utility>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

class CUDALOAD_LOCAL MarkQueue {
 public:
  void add(std::uint64_t position, const Packet& packet) {
    Marks marks{packet.timestamp, packet.hidden, false, packet.colour,
                packet.stamped_in_decoding_order};
    // The packet before was empty, so only its time stamp can still matter.
    if (!queue_.empty() && queue_.back().first == position) {
      if (!marks.timestamp) marks.timestamp = queue_.back().second.timestamp;
      queue_.pop_back();
    }
    queue_.emplace_back(position, marks);
  }

  [[nodiscard]] std::size_t size() const noexcept { return queue_.size(); }

  // No picture begins before that position.
  void advance(std::uint64_t position) noexcept {
    for (; !queue_.empty() && queue_.front().first <= position; queue_.pop_front()) {
      const auto unused = current_.timestamp;
      current_ = queue_.front().second;
      if (!current_.timestamp) current_.timestamp = unused;
    }
  }

  // For the picture that begins there. Each time stamp is given once.
  Marks take(std::uint64_t position) noexcept {
    advance(position);
    const Marks marks = current_;
    current_.timestamp.reset();
    return marks;
  }

 private:
  std::deque<std::pair<std::uint64_t, Marks>> queue_;
  Marks current_;
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
