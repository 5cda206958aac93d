// A view of constant elements that lie side by side, which C++17 has no type for.
#pragma once

#include <cstddef>
#include <iterator>

namespace cudaload::support {

template <typename Element>
class Span {
 public:
  constexpr Span() = default;
  constexpr Span(const Element* first, std::size_t size) : first_(first), size_(size) {}
  template <typename Range>
  constexpr Span(const Range& range) : Span(std::data(range), std::size(range)) {}

  [[nodiscard]] constexpr const Element* begin() const { return first_; }
  [[nodiscard]] constexpr const Element* end() const { return first_ + size_; }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  constexpr const Element& operator[](std::size_t index) const { return first_[index]; }

 private:
  const Element* first_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace cudaload::support
