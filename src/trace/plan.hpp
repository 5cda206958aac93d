// What the environment asks for. It is read once, and a forked child keeps it.
#pragma once

#include <vector>

#include "trace/kernels.hpp"
#include "trace/objects.hpp"
#include "trace/settings.hpp"

namespace cudaload::trace {

/// What is to be done with the calls of one entry point.
struct Subject {
  const Point* point;
  bool is_traced = false;
  bool may_fail = false;
  bool is_any_call = false;
  KernelNews news = KernelNews::none;
  const Field* kernel = nullptr;
  ObjectRole object{};
  /// Whether anything is to be done but to record the call once it has returned.
  bool needs_more = false;

  [[nodiscard]] bool is_of_interest() const {
    return is_traced || may_fail || news != KernelNews::none || object;
  }
};

struct Plan {
  Destination destination;
  std::string run;  ///< The same for all the processes of one run, and for no other.
  bool only_failures = false;
  bool finds_leaks = false;
  std::vector<FaultRule> faults;
  std::vector<Subject> subjects;  ///< For each point.
};

/// It says on standard error what is wrong with a setting.
const Plan& plan();

}  // namespace cudaload::trace
