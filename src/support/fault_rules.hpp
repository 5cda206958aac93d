// The rules by which calls fail on request. The simulator and CUDALOAD_FAIL both go by these.
#pragma once

#include <charconv>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/strings.hpp"

namespace cudaload::support {

/// One rule as a user writes it: `[entry point][@nth][=code]`.
struct WrittenFault {
  std::string_view name;  ///< Empty for any call.
  std::size_t nth = 1;    ///< The first call to fail.
  std::size_t times = 0;  ///< Zero for no end.
  std::string_view code;  ///< Empty for the library's "out of memory".
};

/// The rules of a list. Throws `std::invalid_argument` if one is senseless.
inline std::vector<WrittenFault> parse_faults(std::string_view list) {
  constexpr std::size_t most = 1000;
  std::vector<WrittenFault> faults;
  for (std::string_view code : split(list, ",;")) {
    if (faults.size() == most) throw std::invalid_argument("Write at most 1000 faults.");
    std::string_view target = take_until(code, "=");
    const bool once = target.find('@') != std::string_view::npos;
    WrittenFault fault{trim(take_until(target, "@")), 1, once ? 1U : 0U, trim(code)};
    target = trim(target);
    const char* const end = target.data() + target.size();
    const auto [next, error] = std::from_chars(target.data(), end, fault.nth);
    if (once && (error != std::errc() || next != end))
      throw std::invalid_argument("Write a fault as cuMemAlloc@3=OUT_OF_MEMORY.");
    if (fault.nth == 0)
      throw std::invalid_argument("Calls are counted from 1, so there is no call 0 to fail.");
    faults.push_back(fault);
  }
  return faults;
}

/// Whether a word stands for a result code: its number, or its name in any letter case, with or
/// without the part that ends in "ERROR_" or "ERR_".
inline bool spells_code(std::string_view word, std::string_view name, int code) {
  const std::string written = lower_case(trim(word));
  const std::string full = lower_case(name);
  return written == full || written == std::to_string(code) ||
         ends_with(full, "_error_" + written) || ends_with(full, "_err_" + written);
}

/// Whether a driver function needs cuInit. Only those count as "any call".
constexpr bool needs_init(std::string_view base) {
  return !starts_with(base, "cuInit") && !starts_with(base, "cuDriver") &&
         !starts_with(base, "cuGetError") && !starts_with(base, "cuGetProcAddress") &&
         !starts_with(base, "cuGetExportTable");
}

/// Counts a call against each rule, and returns the code of the first that fails it, or 0. A rule
/// has an optional `base`, `to_skip`, `times` and `code`. Each that fails the call is passed to
/// `strike`, and is removed once it is spent.
template <typename Rule, typename Base, typename Strike>
int count_against(std::vector<Rule>& rules, const Base& base, bool is_any_call, Strike strike) {
  int code = 0;
  for (auto rule = rules.begin(); rule != rules.end();) {
    const bool applies = rule->base ? *rule->base == base : is_any_call;
    if (!applies || rule->to_skip != 0) {
      if (applies) --rule->to_skip;
      ++rule;
      continue;
    }
    if (code == 0) code = rule->code;
    strike(*rule);
    const bool is_spent = rule->times != 0 && --rule->times == 0;
    rule = is_spent ? rules.erase(rule) : rule + 1;
  }
  return code;
}

}  // namespace cudaload::support
