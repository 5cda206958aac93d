#include "sim/model/faults.hpp"

#include "sim/model/names.hpp"
#include "support/fault_rules.hpp"

namespace cudaload::sim::model {

CUresult error_code(int code) {
  demand(code > 0 && code <= CUDA_ERROR_UNKNOWN, "{} is not the code of an error.", code);
  return static_cast<CUresult>(code);
}

Fault make_fault(const cudaload_sim_fault& fault) {
  demand(fault.nth != 0, "Calls are counted from 1, so there is no call 0 to fail.");
  Fault made{std::nullopt, fault.nth - 1, fault.times, error_code(fault.code), fault.sticky != 0};
  if (fault.name != nullptr) made.base = modelled_base(fault.name);
  return made;
}

std::vector<Fault> parse_faults(std::string_view list) {
  std::vector<Fault> faults;
  for (const support::WrittenFault& fault : support::parse_faults(list)) {
    const auto code = fault.code.empty() ? CUDA_ERROR_OUT_OF_MEMORY : parse_result(fault.code);
    if (!code) throw std::invalid_argument(support::quoted(fault.code) + " is not a result code.");
    const std::string name(fault.name);
    faults.push_back(
        make_fault({name.empty() ? nullptr : name.c_str(), fault.nth, fault.times, *code, 0}));
  }
  return faults;
}

CUresult count_and_inject(State& state, const Site& site) {
  ++state.calls_by_base[site.base];
  if (site.needs_init) ++state.calls;
  const auto strike = [&](const Fault& fault) {
    if (fault.is_sweep) state.swept_call = site.name;
    if (const auto context = find<Context>(state, this_thread().context); context && fault.sticky)
      poison(*context->device, fault.code);
  };
  return static_cast<CUresult>(
      support::count_against(state.faults, site.base, site.needs_init, strike));
}

}  // namespace cudaload::sim::model
