// Patterns for the names of files and folders that carry a version.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cudaload::support {

/// A pattern has one wildcard: `*` for any text, or `#` for any digits, dots and underscores.
constexpr bool is_pattern(std::string_view name) {
  return name.find_first_of("*#") != std::string_view::npos;
}

/// Patterns ignore letter case. A name with no wildcard matches only itself.
bool matches(std::string_view pattern, std::string_view name);

/// With its wildcard as people write it.
std::string readable(std::string_view pattern);

/// The last part of a path, on any system.
constexpr std::string_view last_part(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

/// Orders names by the numbers in them: 13 before 13.0.88 before 12, and those with none last.
void sort_newest_first(std::vector<std::string>& names);

}  // namespace cudaload::support
