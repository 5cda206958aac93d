#include "sim/model/launches.hpp"

#include <algorithm>

#include "sim/model/arguments.hpp"
#include "sim/model/modules.hpp"
#include "sim/ptx/execute/program.hpp"

namespace cudaload::sim::model {
namespace {

void check_geometry(Call& call, const Function& function, const cudaload_sim_launch& shape) {
  const auto check = [&](const char* what, std::size_t value, int least, int most) {
    if (value < static_cast<std::size_t>(least) || value > static_cast<std::size_t>(most)) {
      call.invalid(
          compose("{} takes from {} to {} {}, not {}.", function, least, most, what, value));
    }
  };
  const Device& device = *function.device;
  for (int axis = 0; axis < 3; ++axis) {
    check("blocks along an axis", shape.grid[axis], 1,
          device.attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis));
    check("threads along an axis", shape.block[axis], 1,
          device.attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + axis));
  }
  check("threads in a block", std::size_t{shape.block[0]} * shape.block[1] * shape.block[2], 1,
        function.max_threads);
  check("bytes of dynamic shared memory", shape.shared_bytes, 0, function.max_dynamic_shared);
  if (function.code == nullptr) return;
  const std::vector<std::uint64_t>& required = function.code->required_threads;
  for (std::size_t axis = 0; axis < 3 && !required.empty(); ++axis) {
    const int count = axis < required.size()
                          ? static_cast<int>(std::min<std::uint64_t>(required[axis], INT32_MAX))
                          : 1;
    check("threads along an axis", shape.block[axis], count, count);
  }
}

void check_cooperative(Call& call, const Function& function, const cudaload_sim_launch& shape) {
  if (function.device->attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) == 0)
    throw Failure{CUDA_ERROR_NOT_SUPPORTED};
  const std::size_t blocks = std::size_t{shape.grid[0]} * shape.grid[1] * shape.grid[2];
  const std::size_t most = resident_blocks(
      function, std::size_t{shape.block[0]} * shape.block[1] * shape.block[2], shape.shared_bytes);
  if (blocks <= most) return;
  call.invalid(compose("the device holds {} blocks of {} at once, not {}.", most, function, blocks),
               CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
}

std::string sizes_of(const Parameters& parameters) {
  std::string text;
  for (const auto& each : parameters) text += compose("{}{}", text.empty() ? "" : ", ", each.size);
  return compose("({})", text);
}

void require_same_sizes(Call& call, const Function& function, const Parameters& given,
                        const Parameters& taken) {
  const auto same_size = [](const auto& a, const auto& b) { return a.size == b.size; };
  if (std::equal(given.begin(), given.end(), taken.begin(), taken.end(), same_size)) return;
  call.violation(
      CUDA_ERROR_NOT_SUPPORTED, CUDALOAD_SIM_NO_KERNEL,
      compose("the parameters of {} have the sizes {}, but those of its host function {}.",
              function, sizes_of(given), sizes_of(taken)));
}

// Null if the kernel's PTX is to run.
Ref<const Kernel> host_function_for(Call& call, const Function& function) {
  const Ref<Module> module = call.get<Module>(pointer_to(function.module));
  const auto found = call.state.kernels.find(function.name);
  if (found == call.state.kernels.end()) {
    if (function.code != nullptr) return nullptr;
    no_code(call, CUDA_ERROR_NOT_SUPPORTED, *module, function.name);
  }
  if (!module->is_binary)
    require_same_sizes(call, function, function.parameters, found->second->parameters);
  return found->second;
}

}  // namespace

Launch describe_launch(Call& call, const Ref<Function>& function, const CUlaunchConfig& config,
                       bool is_cooperative, void* const* list, void* const* extra) {
  Launch launch{function,
                {{config.gridDimX, config.gridDimY, config.gridDimZ},
                 {config.blockDimX, config.blockDimY, config.blockDimZ},
                 config.sharedMemBytes,
                 function->device->ordinal,
                 nullptr,
                 nullptr},
                is_cooperative,
                nullptr};
  check_geometry(call, *function, launch.shape);
  if (is_cooperative) check_cooperative(call, *function, launch.shape);
  const Ref<const Kernel> kernel = host_function_for(call, *function);
  launch.arguments = std::make_shared<Arguments>(
      call, kernel ? kernel->parameters : function->parameters, list, extra);
  if (!kernel) require_runnable(call, launch);
  return launch;
}

// A test may have defined another host function since a graph took the arguments.
Ref<Run> start(Call& call, const Launch& launch) {
  Ref<const Kernel> kernel = host_function_for(call, *launch.function);
  if (!kernel) return start_ptx(call, launch);
  require_same_sizes(call, *launch.function, launch.arguments->parameters(), kernel->parameters);
  return start_host_function(call, launch, std::move(kernel));
}

}  // namespace cudaload::sim::model
