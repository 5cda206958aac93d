// Taking text apart, and tidying text from outside. All of it ignores the locale.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace cudaload::support {

constexpr bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

constexpr bool ends_with(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

/// Removes the prefix if the text has it, and says whether it did.
constexpr bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = starts_with(text, prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

/// Removes and returns what comes before the first separator, or all of it. The separator goes too.
constexpr std::string_view take_until(std::string_view& text, std::string_view separators) {
  const std::string_view part = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

/// Without the white space at its ends.
constexpr std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// The parts between separators, trimmed, less the empty ones.
inline std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::string_view part = trim(take_until(text, separators));
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

constexpr char lower_case(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 'a' - 'A') : c;
}

inline std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = lower_case(c);
  return result;
}

inline bool same_in_any_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return lower_case(x) == lower_case(y); });
}

/// A value from outside, in quotes and cut to a length that a message can carry.
inline std::string quoted(std::string_view value) {
  constexpr std::size_t limit = 200;
  return '"' + std::string(value.substr(0, limit)) + (value.size() > limit ? "...\"" : "\"");
}

/// Spells control characters as \xNN, so that outside text cannot add lines or steer a terminal.
inline std::string printable(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string result;
  result.reserve(text.size());
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte != 0x7f) {
      result += c;
    } else {
      result += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    }
  }
  return result;
}

}  // namespace cudaload::support
