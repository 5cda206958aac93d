#include "trace/plan.hpp"

#include <algorithm>
#include <stdexcept>

#include "platform/output.hpp"
#include "platform/process.hpp"
#include "platform/threads.hpp"
#include "support/values.hpp"
#include "trace/files.hpp"

namespace cudaload::trace {
namespace {

// `instead` is the value that a senseless one is taken for, and `meaning` says what that does.
template <typename Parse>
auto read(const char* variable, Parse parse, const char* instead, const char* meaning) {
  const std::string value = platform::environment(variable).value_or("");
  try {
    return parse(value);
  } catch (const std::exception& error) {
    complain(variable + (" is " + support::quoted(value)) + ". " + error.what() + " " + meaning);
    return parse(instead);
  }
}

bool parse_leaks(std::string_view text) {
  const auto on = support::parse_switch(text);
  if (!on) throw std::invalid_argument("Write 1 or 0.");
  return *on;
}

// The program may change its working folder before it forks.
Destination parse_anchored(std::string_view text) {
  Destination destination = parse_destination(text);
  if (!destination.path.empty())
    destination.path =
        with_folder_escaped(platform::anchored_path(destination.path), destination.path);
  return destination;
}

Subject subject_for(const Point& point, const Plan& asked, const Filter& filter) {
  const bool is_tracing = asked.destination.form != Destination::Form::none;
  Subject subject{&point};
  subject.is_traced = is_tracing && filter.shows[number_of(point)];
  subject.is_any_call = is_any_call(point);
  subject.may_fail = std::any_of(asked.faults.begin(), asked.faults.end(), [&](const auto& rule) {
    return rule.base ? *rule.base == point.base : subject.is_any_call;
  });
  if (is_tracing) subject.news = kernel_news_of(point);
  if (subject.is_traced) subject.kernel = kernel_field_of(point);
  if (asked.finds_leaks) subject.object = object_role_of(point);
  subject.needs_more = asked.destination.form == Destination::Form::text || subject.may_fail ||
                       subject.news != KernelNews::none || subject.kernel != nullptr ||
                       subject.object;
  return subject;
}

Plan read_plan() {
  Plan asked;
  asked.destination = read("CUDALOAD_TRACE", parse_anchored, "", "Nothing is traced.");
  // A process whose parent has ended cannot find its ancestors, so cudaload-run names the run.
  asked.run = platform::environment(run_variable).value_or("").substr(0, 40);
  const bool is_plain = asked.run.find_first_not_of("0123456789-") == std::string::npos;
  if (!asked.destination.path.empty() && (asked.run.empty() || !is_plain))
    asked.run = platform::run_name("CUDALOAD_TRACE");
  const Filter filter = read("CUDALOAD_TRACE_FILTER", parse_filter, "", "Every call is traced.");
  asked.only_failures = filter.only_failures;
  asked.finds_leaks = read("CUDALOAD_LEAKS", parse_leaks, "1", "It is taken as 1.");
  // A test must not pass because its fault was misspelt.
  asked.faults = read("CUDALOAD_FAIL", parse_fault_rules, "cuInit=INVALID_VALUE",
                      "Until that is put right, cuInit fails.");
  for (const Point& point : points) asked.subjects.push_back(subject_for(point, asked, filter));
  return asked;
}

}  // namespace

// It is never destroyed, because calls go on during exit.
const Plan& plan() {
  const platform::Uninterrupted uninterrupted;
  static const Plan* const asked = new Plan(read_plan());
  return *asked;
}

}  // namespace cudaload::trace
