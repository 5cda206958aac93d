#include "support/patterns.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "support/strings.hpp"

namespace cudaload::support {
namespace {

// Negated, so that the newest sorts first.
std::vector<long long> order_of(std::string_view name) {
  std::vector<long long> numbers;
  for (const char* at = name.data(); at != name.data() + name.size();) {
    unsigned number = 0;
    const char* after = std::from_chars(at, name.data() + name.size(), number).ptr;
    if (after != at) numbers.push_back(-static_cast<long long>(number));
    at = std::max(after, at + 1);
  }
  return numbers.empty() ? std::vector<long long>{1} : numbers;
}

}  // namespace

bool matches(std::string_view pattern, std::string_view name) {
  const std::size_t at = pattern.find_first_of("*#");
  if (at == std::string_view::npos) return pattern == name;
  const std::string_view end = pattern.substr(at + 1);
  if (name.size() < at + end.size()) return false;
  const std::string_view middle = name.substr(at, name.size() - at - end.size());
  return same_in_any_case(pattern.substr(0, at), name.substr(0, at)) &&
         same_in_any_case(end, name.substr(at + middle.size())) &&
         (pattern[at] == '*' || middle.find_first_not_of("0123456789._") == std::string_view::npos);
}

std::string readable(std::string_view pattern) {
  std::string text(pattern);
  std::replace(text.begin(), text.end(), '#', '*');
  return text;
}

void sort_newest_first(std::vector<std::string>& names) {
  std::multimap<std::vector<long long>, std::string> ordered;
  for (std::string& name : names) ordered.emplace(order_of(name), std::move(name));
  names.clear();
  for (auto& [order, name] : ordered) names.push_back(std::move(name));
}

}  // namespace cudaload::support
