// Turns a launch into one call of the driver.
#pragma once

#include <cudaload/detail/arguments.hpp>
#include <cudaload/launch.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

CUDALOAD_LOCAL CUDALOAD_COLD inline bool fail_launch(const char* call, CUresult result,
                                                     CUfunction function,
                                                     const LaunchConfig& config, Caller caller) {
  const Dim3& grid = config.grid;
  const Dim3& block = config.block;
  const Dim3& cluster = config.cluster;
  // First, because the loader explains only a thread's last call.
  const Result described = describe(result);
  const std::string note =
      join({kernel_name(function), " with a grid of ", grid.x, " x ", grid.y, " x ", grid.z,
            cluster.x != 0 ? join({", clusters of ", cluster.x, " x ", cluster.y, " x ", cluster.z})
                           : std::string(),
            ", blocks of ", block.x, " x ", block.y, " x ", block.z, " and ", config.shared_bytes,
            " shared bytes."});
  report(make_error({call, caller.file, caller.line}, described, note.c_str()));
  return false;
}

template <bool>
CUDALOAD_LOCAL bool queue_with_attributes(CUfunction function, const LaunchConfig& config,
                                          bool cooperative, void** pointers, Caller caller) {
  std::array<CUlaunchAttribute, 32> attributes;
  if (config.attributes.size() > attributes.size() - 2) {
    return CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "launch", config.attributes.size(),
                           " attributes are more than ", attributes.size() - 2, ".");
  }
  unsigned count = 0;
  for (const CUlaunchAttribute& attribute : config.attributes) attributes[count++] = attribute;
  const auto add = [&](CUlaunchAttributeID id) -> CUlaunchAttributeValue& {
    attributes[count] = {};
    attributes[count].id = id;
    return attributes[count++].value;
  };
  const Dim3& cluster = config.cluster;
  if (cluster.x != 0)
    add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {cluster.x, cluster.y, cluster.z};
  if (cooperative) add(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
  const CUlaunchConfig raw{config.grid.x,
                           config.grid.y,
                           config.grid.z,
                           config.block.x,
                           config.block.y,
                           config.block.z,
                           Dim3(config.shared_bytes).x,
                           config.stream,
                           attributes.data(),
                           count};
  const CUresult result = cuLaunchKernelEx(&raw, function, pointers, nullptr);
  return result == CUDA_SUCCESS ||
         fail_launch("cuLaunchKernelEx", result, function, config, caller);
}

template <bool PerThread, bool Cooperative, typename... Parameters>
CUDALOAD_LOCAL bool queue(CUfunction function, const LaunchConfig& config, Caller caller,
                          const Parameters&... parameters) {
  const Dim3& grid = config.grid;
  const Dim3& block = config.block;
  const StreamUse<PerThread> use(config.stream, "launch", caller);
  if (!use) return false;
  if (grid.x == 0 || grid.y == 0 || grid.z == 0) {
    // A kernel whose look-up failed must not seem to have run.
    return function != nullptr ||
           fail_launch("launch", CUDA_ERROR_INVALID_HANDLE, function, config, caller);
  }
  std::array<void*, sizeof...(Parameters) + 1> pointers{
      const_cast<void*>(static_cast<const void*>(&parameters))...};
  if (config.cluster.x != 0 || !config.attributes.empty())
    return queue_with_attributes<PerThread>(function, config, Cooperative, pointers.data(), caller);
  const unsigned shared = Dim3(config.shared_bytes).x;
  CUresult result{};
  if constexpr (Cooperative) {
    result = cuLaunchCooperativeKernel(function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                       shared, config.stream, pointers.data());
  } else {
    result = cuLaunchKernel(function, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared,
                            config.stream, pointers.data(), nullptr);
  }
  return result == CUDA_SUCCESS ||
         fail_launch(Cooperative ? "cuLaunchCooperativeKernel" : "cuLaunchKernel", result, function,
                     config, caller);
}

}  // namespace detail
CUDALOAD_END_NAMESPACE
