#include "sim/model/environment.hpp"

#include <stdexcept>

#include "platform/process.hpp"
#include "sim/model/devices.hpp"
#include "sim/model/exit_report.hpp"
#include "sim/model/faults.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/names.hpp"
#include "support/strings.hpp"
#include "support/values.hpp"

namespace cudaload::sim::model {
namespace {

std::size_t parse_size(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  const std::string unit = support::lower_case(support::trim(text.substr(digits.size())));
  const std::size_t count = parse_number(digits).value_or(0);
  std::size_t scale = 1;
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const bool matches = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
    if (matches && count != 0) return capped_product(count, scale);
    scale *= 1024;
  }
  throw std::invalid_argument("Write a size such as 512M or 8GiB.");
}

template <typename Apply>
void read(State& state, const char* variable, Apply apply) {
  const std::string raw = platform::environment(variable).value_or("");
  const std::string_view value = support::trim(raw);
  try {
    if (!value.empty()) apply(value);
  } catch (const std::invalid_argument& error) {
    state.bad_setting = compose("{} is {}. {}", variable, support::quoted(value), error.what());
  }
}

// Whoever misspells the value has still asked for findings.
bool is_on(State& state, const char* variable) {
  bool answer = false;
  read(state, variable, [&](std::string_view value) {
    answer = support::parse_switch(value).value_or(true);
    demand(support::parse_switch(value).has_value(), "Write 1 or 0.");
  });
  return answer;
}

}  // namespace

void apply_environment(State& state) {
  const bool is_strict = is_on(state, "CUDALOAD_SIM_STRICT");
  state.prints_findings = is_on(state, "CUDALOAD_SIM_REPORT") || is_strict;
  if (state.prints_findings) ask_for_exit_report(is_strict);

  cudaload_sim_device device{};
  std::size_t count = 1;
  read(state, "CUDALOAD_SIM_MEMORY",
       [&](std::string_view value) { device.memory_bytes = parse_size(value); });
  read(state, "CUDALOAD_SIM_DEVICES", [&](std::string_view value) {
    const std::size_t wanted = parse_number(value).value_or(SIZE_MAX);
    demand(wanted <= max_devices, "Write a number of devices from 0 to {}.", max_devices);
    count = wanted;
  });
  replace_devices(state, std::vector<cudaload_sim_device>(count, device));

  read(state, "CUDALOAD_SIM_THREADS", [&](std::string_view value) {
    const std::size_t wanted = parse_number(value).value_or(SIZE_MAX);
    demand(wanted <= max_host_threads, "Write a number of threads up to {}, or 0 for all cores.",
           max_host_threads);
    state.execution.threads = static_cast<unsigned>(wanted);
  });
  read(state, "CUDALOAD_SIM_STEPS", [&](std::string_view value) {
    const std::size_t wanted = parse_number(value).value_or(0);
    demand(wanted != 0, "Write a number of steps above 0.");
    state.execution.max_steps = wanted;
  });
  state.first_execution = state.execution;

  read(state, "CUDALOAD_SIM_FAIL",
       [&](std::string_view value) { state.faults = parse_faults(value); });
}

}  // namespace cudaload::sim::model
