#pragma once

#include <catch2/matchers/catch_matchers_string.hpp>
#include <string>
#include <vector>

#include "support/strings.hpp"

namespace test {

/// For CHECK_THAT(message, says("this") && says("that")).
inline auto says(const std::string& text) { return Catch::Matchers::ContainsSubstring(text); }

inline std::vector<std::string> lines(std::string_view text) {
  std::vector<std::string> all;
  while (!text.empty()) all.emplace_back(cudaload::support::take_until(text, "\n"));
  return all;
}

}  // namespace test
