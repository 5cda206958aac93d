#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <utility>

#include "support/files.hpp"
#include "support/output.hpp"
#include "support/process.hpp"

namespace test {

/// Runs traced.cpp, linked to cudaload, on its fake driver.
inline Outcome run_traced(const std::vector<std::string>& steps, Environment environment,
                          const std::string& kind = "shared") {
  environment.emplace("CUDALOAD_DRIVER", fake("trace_driver"));
  return run(program("traced_" + kind), steps, environment);
}

/// What its step "work" prints when nothing interferes.
constexpr const char* usual_results = "0 0 0 0 0 0 101 0\n";

inline std::size_t count_of(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

/// A line of a text trace, without its times and its thread.
inline std::string bare(const std::string& line) {
  const std::size_t start = line.find("] ") + 2;
  const bool is_timed = cudaload::support::ends_with(line, "s>");
  return line.substr(start, is_timed ? line.rfind(" <") - start : std::string::npos);
}

/// Follows the text trace that this process writes.
class OwnTrace {
 public:
  /// The lines since the last time this was asked.
  std::vector<std::string> take() {
    const std::string all = read_file(std::getenv("CUDALOAD_TRACE"));
    std::vector<std::string> calls;
    for (const std::string& line : lines(all.substr(std::exchange(seen_, all.size())))) {
      if (line.front() != '#') calls.push_back(bare(line));
    }
    return calls;
  }

  /// Checks that there is just one.
  std::string line() {
    const auto calls = take();
    REQUIRE(calls.size() == 1);
    return calls.front();
  }

 private:
  std::size_t seen_ = 0;
};

}  // namespace test
