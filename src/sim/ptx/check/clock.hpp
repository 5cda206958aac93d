// What a thread knows to have happened, through fences and atomic operations.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

namespace cudaload::sim::ptx::check {

/// A time for each thread of a grid, before which that thread's accesses are known. It is a tree
/// over the bits of a thread's number, so one entry serves a whole warp or block. Copies share
/// their nodes, and a join costs only as much as the two differ.
class Clock {
 public:
  Clock() = default;

  /// Gives the time to the threads whose numbers start with the `depth` bits of `prefix`.
  Clock(std::uint64_t prefix, unsigned depth, std::uint64_t time);

  [[nodiscard]] bool is_empty() const { return root_ == nullptr; }

  /// Whether one is a copy of the other. Equal clocks need not be.
  [[nodiscard]] bool is_copy_of(const Clock& other) const { return root_ == other.root_; }

  /// `bits` is the length of all threads' numbers.
  [[nodiscard]] std::uint64_t time_of(std::uint64_t thread, unsigned bits) const;

  /// Takes the later time for each thread.
  void join(const Clock& other) { root_ = joined(root_, other.root_); }

 private:
  struct Node;
  using Link = std::shared_ptr<const Node>;
  struct Node {
    std::uint64_t time;  ///< No thread below has an earlier one.
    std::array<Link, 2> children;
  };

  static Link joined(const Link& a, const Link& b);

  Link root_;
};

}  // namespace cudaload::sim::ptx::check
