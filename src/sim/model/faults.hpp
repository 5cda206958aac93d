// Failures that a test asks for.
#pragma once

#include "sim/model/entry.hpp"
#include "sim/model/state.hpp"

namespace cudaload::sim::model {

/// Throws `std::invalid_argument` unless the code is an error's.
CUresult error_code(int code);

/// Throws `std::invalid_argument` if the fault could never happen.
Fault make_fault(const cudaload_sim_fault& fault);

/// The faults of CUDALOAD_SIM_FAIL. Throws `std::invalid_argument` if one is senseless.
std::vector<Fault> parse_faults(std::string_view list);

/// Counts a call, and returns the code that a fault has for it, or success.
CUresult count_and_inject(State& state, const Site& site);

/// The first sticky error is the one that stays.
inline void poison(Device& device, CUresult code) {
  if (device.sticky == CUDA_SUCCESS) device.sticky = code;
}

}  // namespace cudaload::sim::model
