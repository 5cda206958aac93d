// Whether a range holds a value, which C++17 has no name for.
#pragma once

#include <algorithm>

namespace cudaload::support {

template <typename Range, typename Value>
bool contains(const Range& range, const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

}  // namespace cudaload::support
