#include "sim/ptx/footprint.hpp"

#include <algorithm>

#include "sim/ptx/bits.hpp"

namespace cudaload::sim::ptx {

void Footprint::append(std::uint64_t offset, std::uint64_t count) {
  while (count != 0) {
    const auto first = static_cast<unsigned>(offset % 64);
    const std::uint64_t words = first == 0 ? std::max<std::uint64_t>(count / 64, 1) : 1;
    const auto width = static_cast<unsigned>(std::min<std::uint64_t>(count, 64 - first));
    append_words(offset / 64, words, low_bits(width) << first);
    offset += words * width;
    count -= words * width;
  }
}

void Footprint::append_words(std::uint64_t word, std::uint64_t count, std::uint64_t bits) {
  if (count == 0 || bits == 0) return;
  if (!runs_.empty() && runs_.back().end > word) {  // The last word gains bits.
    Run& last = runs_.back();
    const std::uint64_t both = last.bits | bits;
    if (--last.end == last.begin) runs_.pop_back();
    append_words(word, 1, both);
    return append_words(word + 1, count - 1, bits);
  }
  if (!runs_.empty() && runs_.back().end == word && runs_.back().bits == bits) {
    runs_.back().end += count;
  } else {
    runs_.push_back({word, word + count, bits});
  }
}

std::optional<std::uint64_t> Footprint::first_shared(const Footprint& other) const {
  auto own = runs_.begin();
  auto theirs = other.runs_.begin();
  while (own != runs_.end() && theirs != other.runs_.end()) {
    const std::uint64_t word = std::max(own->begin, theirs->begin);
    const std::uint64_t both = own->bits & theirs->bits;
    if (word < std::min(own->end, theirs->end) && both != 0) {
      return word * 64 + bit_width(both & (0 - both)) - 1;
    }
    ++(own->end < theirs->end ? own : theirs);
  }
  return std::nullopt;
}

}  // namespace cudaload::sim::ptx
