// The public table, by the exact names of its members.
#pragma once

#include <cudaload/cudaload.h>

#include <algorithm>
#include <string>
#include <vector>

namespace test {

/// In the released order.
inline const std::vector<std::string>& table_members() {
  static const std::vector<std::string> names = {
#include "table_members.inc"
  };
  return names;
}

inline void* from_table(const std::string& symbol) {
  const auto& names = table_members();
  const auto member = std::find(names.begin(), names.end(), symbol) - names.begin();
  return reinterpret_cast<void* const*>(cudaload_get_table())[member];
}

}  // namespace test
