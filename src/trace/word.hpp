// Puts any argument in a word, and gets it out again.
#pragma once

#include <cstring>
#include <type_traits>

#include "trace/points.hpp"

namespace cudaload::trace {

/// A structure has to outlast its word.
template <typename Value>
Word word_of(const Value& value) {
  if constexpr (std::is_integral_v<Value>) {
    return static_cast<Word>(value);  // NOLINT(bugprone-signed-char-misuse): it is a number.
  } else if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<Word>(value);
  } else if constexpr (std::is_floating_point_v<Value>) {
    const double wide = value;
    Word bits = 0;
    std::memcpy(&bits, &wide, sizeof bits);
    return bits;
  } else {
    return reinterpret_cast<Word>(&value);
  }
}

template <typename Target>
const Target* pointer_in(Word word) {
  return reinterpret_cast<const Target*>(word);  // NOLINT(performance-no-int-to-ptr)
}

inline double real_in(Word word) {
  double real = 0;
  std::memcpy(&real, &word, sizeof real);
  return real;
}

}  // namespace cudaload::trace
