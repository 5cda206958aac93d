#include "trace/settings.hpp"

#include <algorithm>
#include <stdexcept>

#include "support/fault_rules.hpp"
#include "support/strings.hpp"
#include "support/values.hpp"

namespace cudaload::trace {
namespace {

using support::lower_case;
using support::quoted;

void demand(bool condition, const std::string& otherwise) {
  if (!condition) throw std::invalid_argument(otherwise);
}

void check_length(std::string_view text) {
  demand(text.size() <= 65536, "It is longer than 65536 bytes.");
}

// A star stands for any text.
bool matches(std::string_view pattern, std::string_view name) {
  if (pattern.find('*') == std::string_view::npos) return pattern == name;
  if (!support::take_prefix(name, support::take_until(pattern, "*"))) return false;
  while (pattern.find('*') != std::string_view::npos) {
    const std::string_view part = support::take_until(pattern, "*");
    const std::size_t at = name.find(part);
    if (at == std::string_view::npos) return false;
    name.remove_prefix(at + part.size());
  }
  return support::ends_with(name, pattern);
}

// Finds points by the names that users write: a base name, an exact one, or one with `_v1`.
class PointNames {
 public:
  PointNames() {
    for (const Point& point : points)
      names_.push_back({lower_case(point.symbol), lower_case(point.base)});
  }

  [[nodiscard]] std::vector<const Point*> matching(std::string_view word) const {
    const std::string pattern = lower_case(word);
    std::string_view first_variant = pattern;
    if (support::ends_with(first_variant, "_v1")) first_variant.remove_suffix(3);
    std::vector<const Point*> found;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      const auto& [symbol, base] = names_[i];
      if (matches(pattern, symbol) || matches(pattern, base) || first_variant == symbol)
        found.push_back(&points[i]);
    }
    demand(!found.empty(), quoted(word) + " is not an entry point.");
    return found;
  }

 private:
  struct Pair {
    std::string symbol;
    std::string base;
  };
  std::vector<Pair> names_;
};

int shortage_code(Names codes) {
  for (const std::string_view ending : {"_OUT_OF_MEMORY", "_ERROR_MEMORY", "_ERROR_INTERNAL"}) {
    for (const Name& code : codes) {
      if (support::ends_with(code.text, ending)) return static_cast<int>(code.value);
    }
  }
  throw std::invalid_argument("Write which code the call is to return.");
}

int parse_code(std::string_view word, const Point& point) {
  demand(point.codes != 0, point.base + std::string(" returns no result code."));
  const Names codes = name_lists[point.codes];
  if (word.empty()) return shortage_code(codes);
  const Name* found = std::find_if(codes.begin(), codes.end(), [&](const Name& code) {
    return support::spells_code(word, code.text, static_cast<int>(code.value));
  });
  demand(found != codes.end(), quoted(word) + " is not a result code of " + point.library + ".");
  demand(found->value != 0, quoted(word) + " is not the code of an error.");
  return static_cast<int>(found->value);
}

}  // namespace

Destination parse_destination(std::string_view text) {
  using Form = Destination::Form;
  check_length(text);
  text = support::trim(text);
  const std::string word = lower_case(text);
  if (const auto on = support::parse_switch(word)) return {*on ? Form::text : Form::none, {}};
  if (word == "none") return {};
  demand(word != "stdout" && word != "-", "Write stderr, or a path such as /dev/stdout.");
  if (word == "stderr") return {Form::text, {}};
  if (word == "summary") return {Form::summary, {}};
  return {support::ends_with(word, ".json") ? Form::timeline : Form::text, std::string(text)};
}

std::string with_folder_escaped(std::string anchored, std::string_view written) {
  if (!support::ends_with(anchored, written)) return anchored;
  for (std::size_t at = anchored.size() - written.size(); at-- != 0;) {
    if (anchored[at] == '%') anchored.insert(at, 1, '%');
  }
  return anchored;
}

Filter parse_filter(std::string_view text) {
  check_length(text);
  const auto words = support::split(text, ",; \t\r\n");
  demand(words.size() <= 2000, "Write at most 2000 names.");
  Filter filter;
  if (words.empty()) return filter;
  const PointNames names;
  std::vector<const Point*> included;
  for (std::string_view word : words) {
    if (lower_case(word) == "failures") {
      filter.only_failures = true;
    } else if (support::take_prefix(word, "-")) {
      for (const Point* point : names.matching(word)) filter.shows[number_of(*point)] = false;
    } else {
      const auto found = names.matching(word);
      included.insert(included.end(), found.begin(), found.end());
    }
  }
  if (included.empty()) return filter;
  std::vector<bool> shows(points.size());
  for (const Point* point : included) shows[number_of(*point)] = filter.shows[number_of(*point)];
  filter.shows = std::move(shows);
  return filter;
}

std::vector<FaultRule> parse_fault_rules(std::string_view text) {
  check_length(text);
  if (!support::parse_switch(text).value_or(true) || lower_case(support::trim(text)) == "none")
    return {};
  const auto written = support::parse_faults(text);
  if (written.empty()) return {};
  const PointNames names;
  std::vector<FaultRule> rules;
  for (const support::WrittenFault& fault : written) {
    demand(fault.name.find('*') == std::string_view::npos,
           quoted(fault.name) + " is a pattern. Write one fault for each entry point.");
    const Point& point = *names.matching(fault.name.empty() ? "cuInit" : fault.name).front();
    FaultRule rule{std::nullopt, fault.nth - 1, fault.times, parse_code(fault.code, point)};
    if (!fault.name.empty()) rule.base = point.base;
    rules.push_back(rule);
  }
  return rules;
}

bool is_any_call(const Point& point) {
  return point.library == std::string_view("cuda") && support::needs_init(point.base);
}

}  // namespace cudaload::trace
