// What is known to have happened: for a kernel's threads, and for the tracks of a stream's work.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

namespace cudaload::sim::ptx {

/// A time for each key. It is a tree over the bits of a key, so one entry can serve many, such as
/// the threads of a warp or a block. Copies share their nodes, and a join costs only as much as the
/// two differ.
class Clock {
 public:
  Clock() = default;

  /// Gives the time to the keys that start with the `depth` bits of `prefix`.
  Clock(std::uint64_t prefix, unsigned depth, std::uint64_t time);

  [[nodiscard]] bool is_empty() const { return root_ == nullptr; }

  /// Whether one is a copy of the other. Equal clocks need not be.
  [[nodiscard]] bool is_copy_of(const Clock& other) const { return root_ == other.root_; }

  /// `bits` is the length of the key.
  [[nodiscard]] std::uint64_t time_of(std::uint64_t key, unsigned bits) const;

  /// Takes the later time for each key.
  void join(const Clock& other) { root_ = joined(root_, other.root_); }

 private:
  struct Node;
  using Link = std::shared_ptr<const Node>;
  struct Node {
    std::uint64_t time;  ///< No key below has an earlier one.
    std::array<Link, 2> children;
  };

  static Link joined(const Link& a, const Link& b);

  Link root_;
};

}  // namespace cudaload::sim::ptx
