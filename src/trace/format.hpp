// Puts a call's values into words, for a line of text or for JSON.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "trace/values.hpp"

namespace cudaload::trace {

using Buffer = fmt::memory_buffer;

/// How a list of values is written.
struct Notation {
  std::string_view before_name;
  std::string_view after_name;
  std::string_view around_words;  ///< Around all but text and whole numbers.
  /// Text from outside, in quotes and escaped.
  void (*append_text)(Buffer& out, std::string_view text);
};
extern const Notation plain_notation;
extern const Notation json_notation;

/// What capture() wrote.
struct Values {
  const Point& point;
  const Word* words;
  std::uint32_t known;
};

/// Appends the fields whose bits are in `chosen`, each after a comma unless `is_first`, which it
/// updates. Returns the end of the words.
const Word* append_values(Buffer& out, const Notation& notation, const Values& values,
                          std::uint32_t chosen, bool& is_first);

/// Its name, or else its number.
void append_code(Buffer& out, const Point& point, int code);

/// Such as "3.20 us", and "1.5 MiB".
std::string duration_text(double nanoseconds);
std::string size_text(std::uint64_t bytes);

/// `fmt::vformat_to`, whose code is then compiled once and not for each file.
void vappend(Buffer& out, fmt::string_view format, fmt::format_args arguments);

template <typename... Arguments>
void append(Buffer& out, fmt::format_string<const Arguments&...> format,
            const Arguments&... arguments) {
  vappend(out, format, fmt::make_format_args(arguments...));
}

inline std::string_view view_of(const Buffer& buffer) { return {buffer.data(), buffer.size()}; }

}  // namespace cudaload::trace
