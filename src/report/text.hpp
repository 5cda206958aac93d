// Pieces of messages, and tidying of text from outside.
#pragma once

#include <cudaload/reasons.h>

#include <string>
#include <string_view>

namespace cudaload::report {

struct Diagnosis {
  cudaload_reason reason = CUDALOAD_REASON_OK;
  std::string message;

  explicit operator bool() const { return reason != CUDALOAD_REASON_OK; }
};

/// Without the white space at its ends.
inline std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// In ASCII lower case, whatever the locale.
inline std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c + 'a' - 'A') : c;
  return result;
}

/// 12020 as "12.2".
inline std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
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

}  // namespace cudaload::report
