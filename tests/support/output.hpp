#pragma once

#include <catch2/matchers/catch_matchers_string.hpp>
#include <sstream>
#include <string>
#include <vector>

namespace test {

/// For CHECK_THAT(message, says("this") && says("that")).
inline auto says(const std::string& text) { return Catch::Matchers::ContainsSubstring(text); }

inline std::vector<std::string> lines(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> all;
  for (std::string line; std::getline(stream, line);) all.push_back(line);
  return all;
}

}  // namespace test
