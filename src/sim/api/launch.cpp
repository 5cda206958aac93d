// Launches of kernels.
#include "sim/api/define.hpp"
#include "sim/model/capture.hpp"
#include "sim/model/launches.hpp"
#include "sim/model/modules.hpp"
#include "sim/model/submit.hpp"

namespace cudaload::sim::api {
namespace {

void launch(Call& call, CUfunction handle, const CUlaunchConfig& config, bool is_cooperative,
            void** list, void** extra) {
  const Ref<Stream> stream = call.stream(config.hStream);
  const auto describe = [&] {
    try {
      const Ref<Function> function = function_for(call, handle, stream->context);
      call.require_same_context(*function, *stream);
      return describe_launch(call, function, config, is_cooperative, list, extra);
    } catch (const Failure&) {
      if (stream->capture) stream->capture->is_spoiled = true;
      throw;
    }
  };
  submit(call, stream, describe());
}

}  // namespace

CUDALOAD_MODEL(cuLaunchKernel, Call& call, CUfunction function, unsigned grid_x, unsigned grid_y,
               unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
               unsigned shared_bytes, CUstream stream, void** list, void** extra) {
  launch(call, function,
         {grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream, nullptr, 0},
         false, list, extra);
}

CUDALOAD_MODEL(cuLaunchCooperativeKernel, Call& call, CUfunction function, unsigned grid_x,
               unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
               unsigned block_z, unsigned shared_bytes, CUstream stream, void** list) {
  launch(call, function,
         {grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream, nullptr, 0},
         true, list, nullptr);
}

CUDALOAD_MODEL(cuLaunchKernelEx, Call& call, const CUlaunchConfig* given, CUfunction function,
               void** list, void** extra) {
  const CUlaunchConfig& config = call.at(given);
  bool is_cooperative = false;
  for (unsigned i = 0; i < config.numAttrs; ++i) {
    const CUlaunchAttribute& attribute = (&call.at(config.attrs))[i];
    const int id = value_of(attribute.id);
    switch (id) {
      case CU_LAUNCH_ATTRIBUTE_COOPERATIVE:
        is_cooperative = attribute.value.cooperative != 0;
        break;
      // These allow or tune something, and change no result.
      case CU_LAUNCH_ATTRIBUTE_IGNORE:
      case CU_LAUNCH_ATTRIBUTE_PRIORITY:
      case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
      case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION: break;
      case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION: call.not_modelled("clusters");
      default: call.not_modelled(compose("launch attribute {}", id));
    }
  }
  launch(call, function, config, is_cooperative, list, extra);
}

}  // namespace cudaload::sim::api
