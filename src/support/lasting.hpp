// Storage that lasts as long as the code does, for everything that the API hands out. It is static
// where possible, so a plugin that holds the static library leaks nothing when it is unloaded.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <new>
#include <type_traits>
#include <vector>

#include "support/span.hpp"

namespace cudaload::support {

/// Memory that is never freed or reused. Thread-safe.
void* lasting_memory(std::size_t bytes);

/// How much of it has been handed out.
std::size_t lasting_bytes_used();

/// That many elements, each zero or as its default constructor leaves it.
template <typename Element>
Element* lasting_array(std::size_t size) {
  static_assert(std::is_trivially_destructible_v<Element>);
  // NOLINTNEXTLINE(bugprone-sizeof-expression): elements may be pointers.
  auto* elements = static_cast<Element*>(lasting_memory(size * sizeof(Element)));
  std::uninitialized_value_construct_n(elements, size);
  return elements;
}

template <typename Element>
Span<Element> lasting_copy(Span<Element> elements) {
  auto* copy = lasting_array<Element>(elements.size());
  std::copy(elements.begin(), elements.end(), copy);
  return {copy, elements.size()};
}

template <typename Value>
struct LastingAllocator {
  using value_type = Value;

  LastingAllocator() = default;
  template <typename Other>
  LastingAllocator(const LastingAllocator<Other>& /*other*/) {}

  Value* allocate(std::size_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): values may be pointers.
    return static_cast<Value*>(lasting_memory(count * sizeof(Value)));
  }
  void deallocate(Value* /*values*/, std::size_t /*count*/) {}
  bool operator==(const LastingAllocator& /*other*/) const { return true; }
  bool operator!=(const LastingAllocator& /*other*/) const { return false; }
};

/// A set whose values last. A global one needs no constructor or destructor to run, so it works
/// before and after `main`. The caller does the locking.
template <typename Value, typename Less = std::less<>>
class LastingSet {
 public:
  /// The equal value in the set, or null.
  [[nodiscard]] const Value* find(const Value& value) const {
    if (sorted_ == nullptr) return nullptr;
    const auto place = place_of(value);
    return place != sorted_->end() && !Less()(value, **place) ? *place : nullptr;
  }

  /// The equal value in the set, having added this one if there was none.
  const Value& add(const Value& value) {
    if (const Value* found = find(value)) return *found;
    if (sorted_ == nullptr) sorted_ = new (lasting_memory(sizeof(Sorted))) Sorted;
    return **sorted_->insert(place_of(value), new (lasting_memory(sizeof value)) Value(value));
  }

 private:
  using Sorted = std::vector<const Value*, LastingAllocator<const Value*>>;

  [[nodiscard]] auto place_of(const Value& value) const {
    return std::partition_point(sorted_->begin(), sorted_->end(),
                                [&](const Value* each) { return Less()(*each, value); });
  }

  Sorted* sorted_ = nullptr;
};

}  // namespace cudaload::support
