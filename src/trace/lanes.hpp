// A place for each thread to record in, so that threads share nothing on the way.
#pragma once

#include <atomic>

#include "platform/process.hpp"
#include "platform/threads.hpp"

namespace cudaload::trace {

/// A lane outlasts its thread and passes to a later one, so there are only as many as there have
/// been threads at once. None is ever freed.
template <typename Lane>
class Lanes {
 public:
  /// This thread's. If that is new to it, `greet(lane)` is called first.
  template <typename Greet>
  Lane& mine(Greet greet) {
    Seat& here = seat;
    if (here.lanes != this) {
      const platform::ErrorNumberRestored restored;
      here.node = &take_node();
      here.lanes = this;
      platform::at_thread_end(here);
      greet(here.node->lane);
    }
    return here.node->lane;
  }

  /// Visits all of them, whether or not a thread is writing to one.
  template <typename Visit>
  void for_each(Visit visit) {
    for (Node* node = first_; node != nullptr; node = node->next) visit(node->lane);
  }

 private:
  struct Node {
    Lane lane;
    std::atomic<bool> is_taken{true};
    Node* next = nullptr;
  };

  struct Seat : platform::Farewell {
    const Lanes* lanes;
    Node* node;
  };

  static void leave(platform::Farewell& farewell) {
    auto& left = static_cast<Seat&>(farewell);
    left.lanes = nullptr;
    left.node->is_taken = false;
  }

  Node& take_node() {
    for (Node* node = first_; node != nullptr; node = node->next) {
      if (!node->is_taken && !node->is_taken.exchange(true)) return *node;
    }
    auto* node = new Node;
    node->next = first_;
    while (!first_.compare_exchange_weak(node->next, node)) continue;
    return *node;
  }

  static inline thread_local Seat seat{{leave}, nullptr, nullptr};
  std::atomic<Node*> first_{nullptr};
};

}  // namespace cudaload::trace
