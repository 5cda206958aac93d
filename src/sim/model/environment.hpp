// The CUDALOAD_SIM_* variables, which steer a program that knows nothing of the simulator.
#pragma once

#include "sim/model/state.hpp"

namespace cudaload::sim::model {

/// A value that makes no sense goes to State::bad_setting, which makes `cuInit` fail.
void apply_environment(State& state);

}  // namespace cudaload::sim::model
