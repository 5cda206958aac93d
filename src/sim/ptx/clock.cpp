#include "sim/ptx/clock.hpp"

#include <algorithm>

namespace cudaload::sim::ptx {

Clock::Clock(std::uint64_t prefix, unsigned depth, std::uint64_t time) {
  if (time == 0) return;
  root_ = std::make_shared<Node>(Node{time, {}});
  for (unsigned i = 0; i < depth; ++i) {
    Node parent{};
    parent.children[prefix >> i & 1U] = std::move(root_);
    root_ = std::make_shared<Node>(std::move(parent));
  }
}

std::uint64_t Clock::time_of(std::uint64_t key, unsigned bits) const {
  std::uint64_t time = 0;
  for (const Node* node = root_.get(); node != nullptr;) {
    time = std::max(time, node->time);
    node = bits != 0 ? node->children[key >> --bits & 1U].get() : nullptr;
  }
  return time;
}

// Where one already has all that the other has, that one is kept, so that the two share it after.
Clock::Link Clock::joined(const Link& a, const Link& b) {
  if (a == nullptr || a == b) return b;
  if (b == nullptr) return a;
  Node both{std::max(a->time, b->time),
            {joined(a->children[0], b->children[0]), joined(a->children[1], b->children[1])}};
  for (const Link* own : {&b, &a}) {
    if ((*own)->time == both.time && (*own)->children == both.children) return *own;
  }
  return std::make_shared<Node>(std::move(both));
}

}  // namespace cudaload::sim::ptx
