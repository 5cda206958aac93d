// The values of CUDALOAD_TRACE, CUDALOAD_TRACE_FILTER and CUDALOAD_FAIL. Each function throws
// `std::invalid_argument` for a senseless one, with a sentence that says why.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/points.hpp"

namespace cudaload::trace {

struct Destination {
  enum class Form { none, text, summary, timeline };
  Form form = Form::none;
  std::string path;  ///< Empty for standard error.
};
Destination parse_destination(std::string_view text);

/// `anchored` is the path as it was `written`, after the working folder. This keeps a `%` in that
/// folder's name from being taken for a part of `%p`.
std::string with_folder_escaped(std::string anchored, std::string_view written);

/// How cudaload-run tells its program's processes that they are one run.
constexpr const char* run_variable = "CUDALOAD_TRACE_RUN";

struct Filter {
  std::vector<bool> shows = std::vector<bool>(points.size(), true);  ///< For each point.
  bool only_failures = false;
};
Filter parse_filter(std::string_view text);

struct FaultRule {
  std::optional<std::string_view> base;  ///< None for any call.
  std::size_t to_skip;
  std::size_t times;  ///< Zero for no end.
  int code;
};
std::vector<FaultRule> parse_fault_rules(std::string_view text);

/// Whether a rule with no name counts the point's calls.
bool is_any_call(const Point& point);

}  // namespace cudaload::trace
