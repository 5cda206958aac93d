// Holds the places of damaged packets until the pictures that they overlap are decoded.
#pragma once

#include <algorithm>
#include <cudaload/video/packet.hpp>
#include <deque>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

class CUDALOAD_LOCAL DamageQueue {
 public:
  // An empty packet stands for the byte that follows it.
  void add(std::uint64_t position, const Packet& packet) {
    if (!packet.damaged) return;
    if (ranges_.empty() || ranges_.back().to < position) ranges_.push_back({position, position});
    ranges_.back().to = position + std::max<std::uint64_t>(packet.size, 1);
  }

  // All before that position counts against the next picture that is decoded.
  void advance(std::uint64_t position) noexcept {
    while (!ranges_.empty() && ranges_.front().from < position) {
      due_ = true;
      ranges_.front().from = position;
      if (ranges_.front().to <= position) ranges_.pop_front();
    }
  }

  // Whether the picture that is being decoded is damaged.
  bool take() noexcept { return std::exchange(due_, false); }

 private:
  struct Range {
    std::uint64_t from = 0;
    std::uint64_t to = 0;
  };
  std::deque<Range> ranges_;
  bool due_ = false;
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
