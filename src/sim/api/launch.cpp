// Launches. They run the host function that a test has defined for the kernel, or else its PTX.
#include "sim/ptx/execute/launch.hpp"

#include <algorithm>

#include "sim/api/define.hpp"
#include "sim/model/faults.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/modules.hpp"
#include "sim/model/ptx_launch.hpp"
#include "sim/model/queue.hpp"

namespace cudaload::sim::api {
namespace {

using Parameters = std::vector<cudaload_sim_parameter>;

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

std::string sizes_of(const Parameters& parameters) {
  std::string text;
  for (const auto& each : parameters) text += compose("{}{}", text.empty() ? "" : ", ", each.size);
  return compose("({})", text);
}

// Null if the kernel's PTX is to run.
Ref<const Kernel> kernel_for(Call& call, const Function& function, const Module& module) {
  const auto found = call.state.kernels.find(function.name);
  if (found == call.state.kernels.end()) {
    if (function.code != nullptr) return nullptr;
    no_code(call, CUDA_ERROR_NOT_SUPPORTED, module, function.name);
  }
  const Parameters& own = found->second->parameters;
  const auto same_size = [](const auto& a, const auto& b) { return a.size == b.size; };
  if (!module.is_binary && !std::equal(own.begin(), own.end(), function.parameters.begin(),
                                       function.parameters.end(), same_size)) {
    call.violation(
        CUDA_ERROR_NOT_SUPPORTED, CUDALOAD_SIM_NO_KERNEL,
        compose("the parameters of {} have the sizes {}, but those of its host function {}.",
                function, sizes_of(function.parameters), sizes_of(own)));
  }
  return found->second;
}

/// A copy of the arguments, laid out as CU_LAUNCH_PARAM_BUFFER_POINTER has them.
class Arguments {
 public:
  Arguments(Call& call, const Parameters& parameters, void* const* list, void* const* extra) {
    call.require(list == nullptr || extra == nullptr, "the arguments are given in two ways.");
    std::size_t size = 0;
    std::size_t alignment = 1;
    std::vector<std::size_t> offsets;
    offsets.reserve(parameters.size());
    for (const auto& each : parameters) {
      offsets.push_back((size + each.alignment - 1) / each.alignment * each.alignment);
      size = offsets.back() + each.size;
      alignment = std::max(alignment, each.alignment);
    }
    size_ = size;
    if (size == 0) return;
    const char* buffer = list == nullptr ? packed(call, extra, size) : nullptr;
    bytes_.resize(size + alignment);
    void* start = bytes_.data();
    std::size_t room = bytes_.size();
    std::align(alignment, size, start, room);
    addresses_.reserve(parameters.size());
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const char* given = list != nullptr ? static_cast<const char*>(list[i]) : buffer + offsets[i];
      addresses_.push_back(static_cast<char*>(start) + offsets[i]);
      std::memcpy(addresses_.back(), &call.at(given), parameters[i].size);
    }
  }

  [[nodiscard]] void* const* addresses() const { return addresses_.data(); }

  [[nodiscard]] std::vector<char> bytes() const {
    const auto* first = size_ != 0 ? static_cast<const char*>(addresses_[0]) : nullptr;
    return {first, first + size_};
  }

 private:
  static const char* packed(Call& call, void* const* extra, std::size_t needed) {
    const char* buffer = nullptr;
    std::size_t size = 0;
    for (; extra != nullptr && *extra != nullptr; extra += 2) {
      const std::uint64_t key = number_of(*extra);
      if (key == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) {
        buffer = static_cast<const char*>(extra[1]);
      } else {
        call.require(key == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, "`extra` has an unknown key.");
        size = call.at(static_cast<const std::size_t*>(extra[1]));
      }
    }
    call.require(buffer != nullptr, "the kernel has parameters, but no arguments are given.");
    if (size < needed) call.invalid(compose("the arguments have {} bytes, not {}.", size, needed));
    return buffer;
  }

  std::size_t size_ = 0;
  std::vector<char> bytes_;
  std::vector<void*> addresses_;
};

struct HostLaunch {
  cudaload_sim_launch shape;
  Ref<const Function> function;
  Ref<const Module> module;
  Ref<const Kernel> kernel;
  Arguments arguments;
  std::vector<Ref<void>> storage{};
  bool faults = false;

  // Any word of an argument that points into an allocation is taken for a pointer.
  std::optional<Finding> inspect(const Call& call, std::size_t index, Address address) {
    const Context& context = *function->context;
    const Block* block = call.state.heap.index.find(address);
    const bool is_pointer = kernel->parameters[index].is_pointer != 0;
    if (block == nullptr && is_pointer && address != 0) {
      block = live_block(call.state, address - 1);  // The end of a range.
      if (block == nullptr &&
          context.device->attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) == 0) {
        block = ended_block(call.state, address);
        if (block == nullptr) {
          return make_finding(CUDALOAD_SIM_INVALID_ARGUMENT, call.site.name,
                              compose("argument {} of {} is {:#x}, which is not in any allocation.",
                                      index, *function, address));
        }
      }
    }
    if (block == nullptr) return std::nullopt;
    if (block->ended_by != nullptr) {
      Finding finding = stale_use(call.site.name, *block, false);
      finding.message += compose(" It is argument {} of {}.", index, *function);
      return finding;
    }
    storage.push_back(block->storage);
    if (can_use(context, *block)) return std::nullopt;
    return make_finding(CUDALOAD_SIM_NO_PEER_ACCESS, call.site.name,
                        compose("argument {} of {} is in {}, and peer access is not enabled.",
                                index, *function, *block));
  }

  void inspect_arguments(const Call& call) {
    for (std::size_t i = 0; i < kernel->parameters.size(); ++i) {
      const auto* bytes = static_cast<const char*>(arguments.addresses()[i]);
      const cudaload_sim_parameter& parameter = kernel->parameters[i];
      if (parameter.alignment < alignof(Address) && parameter.is_pointer == 0) continue;
      for (std::size_t at = 0; at < parameter.size; at += sizeof(Address)) {
        Address address = 0;
        std::memcpy(&address, bytes + at, sizeof address);
        if (auto finding = inspect(call, i, address)) {
          record(call.state, std::move(*finding));
          faults = true;
        }
      }
    }
  }

  // As on a GPU, the launch itself has succeeded, and later calls report the error.
  void run(const char* call) {
    shape.arguments = arguments.addresses();
    shape.module = module.get();
    const int code = faults ? CUDA_ERROR_ILLEGAL_ADDRESS : kernel->run(&shape, kernel->user.get());
    if (code == CUDA_SUCCESS) return;
    const bool is_code = code > 0 && code <= CUDA_ERROR_UNKNOWN;
    const Lock lock(state().mutex);
    poison(*function->device, is_code ? static_cast<CUresult>(code) : CUDA_ERROR_LAUNCH_FAILED);
    if (faults) return;
    record(state(), make_finding(CUDALOAD_SIM_KERNEL_FAILED, call,
                                 compose("{} ended with {}.", *function, result_name(code))));
  }
};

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

void launch(Call& call, CUfunction handle, const CUlaunchConfig& config, bool is_cooperative,
            void** list, void** extra) {
  const Ref<Stream> stream = call.stream(config.hStream);
  const Ref<Function> function = function_for(call, handle, stream->context);
  call.require_same_context(*function, *stream);
  const cudaload_sim_launch shape{{config.gridDimX, config.gridDimY, config.gridDimZ},
                                  {config.blockDimX, config.blockDimY, config.blockDimZ},
                                  config.sharedMemBytes,
                                  function->device->ordinal,
                                  nullptr,
                                  nullptr};
  check_geometry(call, *function, shape);
  if (is_cooperative) check_cooperative(call, *function, shape);
  const Ref<Module> module = call.get<Module>(pointer_to(function->module));
  Ref<const Kernel> kernel = kernel_for(call, *function, *module);
  Arguments arguments(call, kernel ? kernel->parameters : function->parameters, list, extra);
  if (!kernel) {
    submit(call, stream, Pace::lengthy,
           ptx_launch(call, function, shape, arguments.bytes(), is_cooperative));
    return;
  }
  auto own = std::make_shared<HostLaunch>(
      HostLaunch{shape, function, module, std::move(kernel), std::move(arguments)});
  own->inspect_arguments(call);
  call.state.heap.last_set_id = call.state.last_id;
  submit(call, stream, Pace::lengthy,
         [own = std::move(own), name = call.site.name](CUresult status) {
           if (status == CUDA_SUCCESS) own->run(name);
         });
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
    int id = 0;  // A newer header has values that an older one's type cannot hold.
    std::memcpy(&id, &attribute.id, sizeof id);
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
