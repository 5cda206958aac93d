// The bytes of one allocation that some work has touched.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace cudaload::sim::ptx {

/// A set of offsets, with a bit for each. Equal words that follow each other are kept once, so a
/// range or a regular stride takes a few bytes however long it is.
class Footprint {
 public:
  Footprint() = default;
  Footprint(std::uint64_t offset, std::uint64_t count) { append(offset, count); }

  /// Adds a range that starts at or after the end of all the others.
  void append(std::uint64_t offset, std::uint64_t count);

  [[nodiscard]] bool is_empty() const { return runs_.empty(); }

  /// The memory that it takes.
  [[nodiscard]] std::size_t weight() const { return runs_.size() * sizeof(Run); }

  /// False if one lies wholly before the other, which is quick to see.
  [[nodiscard]] bool may_share(const Footprint& other) const {
    return !is_empty() && !other.is_empty() && runs_.front().begin < other.runs_.back().end &&
           other.runs_.front().begin < runs_.back().end;
  }

  /// The lowest offset that both have.
  [[nodiscard]] std::optional<std::uint64_t> first_shared(const Footprint& other) const;

  [[nodiscard]] bool operator==(const Footprint& other) const { return runs_ == other.runs_; }

 private:
  struct Run {
    std::uint64_t begin;
    std::uint64_t end;
    std::uint64_t bits;

    bool operator==(const Run& other) const {
      return begin == other.begin && end == other.end && bits == other.bits;
    }
  };

  /// Adds the offsets `64 * word + i` of each bit `i`, in `count` words from that one.
  void append_words(std::uint64_t word, std::uint64_t count, std::uint64_t bits);

  std::vector<Run> runs_;
};

}  // namespace cudaload::sim::ptx
