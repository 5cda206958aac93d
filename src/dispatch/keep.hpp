// Storage that lasts as long as the code does, for everything that the API hands out. It is static
// where possible, so a plugin that holds the static library leaks nothing when it is unloaded.
#pragma once

#include <atomic>
#include <cstddef>
#include <new>
#include <string_view>
#include <type_traits>

namespace cudaload::dispatch {

/// Zeroed memory that is never reused.
void* keep_bytes(std::size_t size);

/// A lasting copy of a text. Equal texts share one, so asking again costs no memory.
const char* keep_text(std::string_view text);

/// A set of lasting values that threads can search and add to without a lock.
template <typename Value>
class KeptSet {
  static_assert(std::is_trivially_destructible_v<Value>);

 public:
  template <typename Match>
  [[nodiscard]] const Value* find(Match match) const {
    for (const Node* node = head_; node != nullptr; node = node->next) {
      if (match(node->value)) return &node->value;
    }
    return nullptr;
  }

  const Value& add(const Value& value) {
    auto* node = new (keep_bytes(sizeof(Node))) Node{head_, value};
    while (!head_.compare_exchange_weak(node->next, node)) {
    }
    return node->value;
  }

 private:
  struct Node {
    const Node* next;
    Value value;
  };
  std::atomic<const Node*> head_{nullptr};
};

}  // namespace cudaload::dispatch
