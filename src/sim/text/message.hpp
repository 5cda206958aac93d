// Messages that are put together only when they are needed. A format is always a literal: text
// from outside goes in as an argument.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>

namespace cudaload::sim::text {

/// `fmt::vformat`, whose code is then compiled once and not for each file.
std::string vcompose(fmt::string_view format, fmt::format_args arguments);

template <typename... Arguments>
std::string compose(fmt::format_string<const Arguments&...> format, const Arguments&... arguments) {
  return vcompose(format, fmt::make_format_args(arguments...));
}

/// Throws `std::invalid_argument` with that message, unless the condition holds.
template <typename... Arguments>
void demand(bool condition, fmt::format_string<const Arguments&...> otherwise,
            const Arguments&... arguments) {
  if (!condition) throw std::invalid_argument(compose(otherwise, arguments...));
}

}  // namespace cudaload::sim::text
