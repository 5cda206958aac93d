#include "trace/points.hpp"

#include <algorithm>

namespace cudaload::trace {

const Point* find_point(std::string_view symbol) {
  const Point* found = std::partition_point(
      points.begin(), points.end(), [&](const Point& point) { return point.symbol < symbol; });
  return found != points.end() && found->symbol == symbol ? found : nullptr;
}

const char* name_of(Names names, Word value) {
  const Name* found = std::partition_point(names.begin(), names.end(),
                                           [&](const Name& name) { return name.value < value; });
  return found != names.end() && found->value == value ? found->text : nullptr;
}

}  // namespace cudaload::trace
