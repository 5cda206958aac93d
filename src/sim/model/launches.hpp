// Launches. They run the host function that a test has defined for the kernel, or else its PTX.
#pragma once

#include "sim/model/perform.hpp"

namespace cudaload::sim::model {

/// Checks a launch, and copies its arguments. The stream in `config` does not count.
Launch describe_launch(Call& call, const Ref<Function>& function, const CUlaunchConfig& config,
                       bool is_cooperative, void* const* list, void* const* extra);

/// What runs it this time.
Ref<Run> start(Call& call, const Launch& launch);

/// The two kinds of run.
Ref<Run> start_host_function(Call& call, const Launch& launch, Ref<const Kernel> kernel);
Ref<Run> start_ptx(Call& call, const Launch& launch);

/// Ends the call if the simulator cannot run the launch from its PTX at all.
void require_runnable(Call& call, const Launch& launch);

}  // namespace cudaload::sim::model
