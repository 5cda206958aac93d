#include "sim/model/faults.hpp"

#include "sim/model/names.hpp"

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

CUresult count_and_inject(State& state, const Site& site) {
  ++state.calls_by_base[site.base];
  if (site.needs_init) ++state.calls;
  CUresult code = CUDA_SUCCESS;
  for (auto fault = state.faults.begin(); fault != state.faults.end();) {
    const bool applies = fault->base ? *fault->base == site.base : site.needs_init;
    if (!applies || fault->to_skip != 0) {
      if (applies) --fault->to_skip;
      ++fault;
      continue;
    }
    if (code == CUDA_SUCCESS) code = fault->code;
    if (fault->is_sweep) state.swept_call = site.name;
    if (const auto context = find<Context>(state, this_thread().context);
        context && fault->sticky) {
      poison(*context->device, fault->code);
    }
    const bool is_spent = fault->times != 0 && --fault->times == 0;
    fault = is_spent ? state.faults.erase(fault) : fault + 1;
  }
  return code;
}

}  // namespace cudaload::sim::model
