// The work of a launch that runs PTX.
#pragma once

#include "sim/model/call.hpp"

namespace cudaload::sim::model {

/// A kernel that the simulator cannot run at all ends the call. What goes wrong as it runs becomes
/// findings, and an error that stops it becomes the device's sticky one.
Work ptx_launch(Call& call, const Ref<Function>& function, const cudaload_sim_launch& shape,
                std::vector<char> arguments, bool is_cooperative);

}  // namespace cudaload::sim::model
