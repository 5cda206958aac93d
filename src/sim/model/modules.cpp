#include "sim/model/modules.hpp"

#include <algorithm>

#include "sim/model/code.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/ptx/compile/link.hpp"
#include "support/strings.hpp"

namespace cudaload::sim::model {
namespace {

// Only a compiler could tell. With this many, registers limit no launch.
constexpr int nominal_registers = 32;

int capped_int(std::size_t value) {
  return static_cast<int>(std::min<std::size_t>(value, INT32_MAX));
}

std::size_t size_attribute(const Device& device, int attribute) {
  return static_cast<std::size_t>(std::max(device.attribute(attribute), 0));
}

Ref<Function> add_function(Call& call, Module& module, std::string_view name) {
  Ref<Function> function = call.add<Function>(module.context);
  function->can_leak = false;
  function->name = name;
  function->module = module.handle;
  function->max_threads = module.device->attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  function->max_dynamic_shared =
      module.device->attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  return module.functions[function->name] = function;
}

void add_kernel(Call& call, Module& module, const ptx::execute::Kernel& kernel) {
  if (module.functions.count(kernel.name) != 0) return;
  Function& function = *add_function(call, module, kernel.name);
  function.program = module.program;
  function.code = &kernel;
  for (const auto& each : kernel.parameters)
    function.parameters.push_back({each.size, each.alignment, 0});
  for (const auto* bounds : {&kernel.max_threads, &kernel.required_threads}) {
    std::size_t threads = 1;
    for (const std::uint64_t axis : *bounds) threads = capped_product(threads, axis);
    if (!bounds->empty())
      function.max_threads = std::min(function.max_threads, capped_int(threads));
  }
  function.static_shared = capped_int(kernel.shared_bytes);
  demand(function.static_shared <= function.max_dynamic_shared,
         "{} has {} bytes of static shared memory, and the device allows {}",
         support::quoted(kernel.name), kernel.shared_bytes, function.max_dynamic_shared);
  function.max_dynamic_shared -= function.static_shared;
}

Address add_variable(Call& call, Module& module, std::string_view name, Memory kind,
                     std::size_t size, std::size_t alignment = 1) {
  const Ref<Block> block =
      module.variables.emplace_back(allocate(call, module.context, kind, size, alignment));
  block->can_leak = false;
  block->name = name;
  std::memset(pointer_to(block->address), 0, size);
  module.globals.emplace(name, block);
  return block->address;
}

void link_into(Call& call, Module& module, const Code& code) {
  std::vector<const ptx::parse::Module*> units;
  units.reserve(code.ptx.size());
  for (const auto& unit : code.ptx) units.push_back(unit.get());
  module.program = std::make_shared<ptx::execute::Program>(
      ptx::compile::link(units, [&](const ptx::parse::Variable& variable) {
        const bool is_constant = variable.space == ptx::parse::Space::constant;
        return add_variable(call, module, variable.name,
                            variable.is_managed ? Memory::managed
                            : is_constant       ? Memory::constant
                                                : Memory::global,
                            variable.size, variable.alignment);
      }));
  for (const auto& kernel : module.program->kernels) add_kernel(call, module, kernel);
}

}  // namespace

Ref<Module> load_module(Call& call, const Ref<Context>& context, const Code& code,
                        const JitLog& log) {
  Ref<Module> module = call.add<Module>(context);
  module->is_binary = code.is_binary;
  try {
    if (!code.ptx.empty()) link_into(call, *module, code);
    for (const auto& [name, bytes] : call.state.globals) {
      if (code.is_binary && module->globals.count(name) == 0)
        add_variable(call, *module, name, Memory::global, bytes);
    }
  } catch (const std::invalid_argument& error) {
    end(call.state, module, call.site.name);
    reject_ptx(call, log, error.what());
  } catch (...) {
    end(call.state, module, call.site.name);
    throw;
  }
  log.write("");
  return module;
}

Ref<Module> module_of(Call& call, Library& library, const Ref<Context>& context) {
  const auto found = library.modules.find(context->id);
  if (found != library.modules.end() && found->second->ended_by == nullptr) return found->second;
  Ref<Module> module = load_module(call, context, library.code);
  module->can_leak = false;
  library.modules[context->id] = module;
  for (const auto& [name, kernel] : library.kernels) {
    for (const auto& [attribute, value] : kernel->attributes[context->device->ordinal]) {
      set_function_attribute(call, *function_named(call, *module, name), attribute, value);
    }
  }
  return module;
}

Ref<Function> function_named(Call& call, Module& module, std::string_view name) {
  if (const auto found = module.functions.find(name); found != module.functions.end())
    return found->second;
  if (module.is_binary && call.state.kernels.count(name) != 0)
    return add_function(call, module, name);
  if (module.program) throw Failure{CUDA_ERROR_NOT_FOUND};
  no_code(call, CUDA_ERROR_NOT_FOUND, module, name);
}

const Block& global_named(Call& call, const Module& module, std::string_view name) {
  if (const auto found = module.globals.find(name); found != module.globals.end())
    return *found->second;
  call.require(module.functions.count(name) == 0, "that name is a kernel's.");
  if (module.program) throw Failure{CUDA_ERROR_NOT_FOUND};
  call.violation(CUDA_ERROR_NOT_FOUND, CUDALOAD_SIM_NOT_MODELLED,
                 compose("{} has no PTX, so it has only the globals that sim::define_global had "
                         "defined, and {} is not among them.",
                         module, support::quoted(name)));
}

Ref<Function> function_for(Call& call, const void* handle, const Ref<Context>& context) {
  const Ref<LibraryKernel> kernel = find<LibraryKernel>(call.state, number_of(handle));
  if (!kernel) return call.get<Function>(handle);
  const Ref<Library> library = call.get<Library>(pointer_to(kernel->library));
  return function_named(call, *module_of(call, *library, context ? context : call.context()),
                        kernel->name);
}

void no_code(Call& call, CUresult code, const Object& holder, std::string_view name) {
  call.violation(code, CUDALOAD_SIM_NO_KERNEL,
                 compose("{0} has no PTX that the device can run, and no host function stands for "
                         "{1}. Build it with PTX, as with "
                         "nvcc -arch=compute_{2}, or use sim::define_kernel.",
                         holder, support::quoted(name), architecture_of(*holder.device)));
}

int function_attribute(Call& call, const Function& function, int attribute) {
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return function.max_threads;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return function.max_dynamic_shared;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return function.carveout;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return nominal_registers;
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION:
      return static_cast<int>(architecture_of(*function.device));
    case CU_FUNC_ATTRIBUTE_CACHE_MODE_CA: return 0;
    default: break;
  }
  if (attribute < 0) call.invalid(compose("there is no function attribute {}.", attribute));
  if (function.code == nullptr)
    call.not_modelled(compose("function attribute {} of a kernel without PTX", attribute));
  const ptx::execute::Program& program = *function.program;
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return function.static_shared;
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return capped_int(program.constant_bytes);
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
      return capped_int(program.functions[function.code->function].local_bytes);
    case CU_FUNC_ATTRIBUTE_PTX_VERSION: return static_cast<int>(program.target);
    default: call.not_modelled(compose("function attribute {}", attribute));
  }
}

void set_function_attribute(Call& call, Function& function, int attribute, int value) {
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
    const int most =
        function.device->attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    call.require(value >= 0 && value <= most - function.static_shared,
                 "the device has not that much shared memory.");
    function.max_dynamic_shared = value;
  } else if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) {
    call.require(value >= -1 && value <= 100, "the carveout is a percentage, or -1.");
    function.carveout = value;
  } else {
    call.require(attribute > CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                 "that attribute cannot be set.");
    call.not_modelled(compose("function attribute {}", attribute));
  }
}

const std::vector<cudaload_sim_parameter>& parameters_of(const Call& call,
                                                         const Function& function) {
  if (function.code != nullptr) return function.parameters;
  const auto& parameters = call.state.kernels.at(function.name)->parameters;
  // A host function that takes only the launch stands for a kernel of any parameters.
  if (parameters.empty()) throw Failure{CUDA_ERROR_NOT_SUPPORTED};
  return parameters;
}

// Programs find the end of the parameters by asking for one more, so that is no finding.
void put_parameter(Call& call, const Function& function, std::size_t index, std::size_t* offset,
                   std::size_t* size) {
  const auto& parameters = parameters_of(call, function);
  if (index >= parameters.size()) throw Failure{CUDA_ERROR_INVALID_VALUE};
  call.at(offset) = ptx::lay_out(parameters)[index].offset;
  put(size, parameters[index].size);
}

std::size_t blocks_per_multiprocessor(const Function& function, std::size_t threads,
                                      std::size_t dynamic_shared) {
  const Device& device = *function.device;
  if (threads > static_cast<std::size_t>(function.max_threads) ||
      dynamic_shared > static_cast<std::size_t>(function.max_dynamic_shared)) {
    return 0;
  }
  const std::size_t shared =
      dynamic_shared + static_cast<std::size_t>(function.static_shared) +
      size_attribute(device, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
  return std::min(
      {size_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
       size_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) /
           ptx::round_up(threads, ptx::execute::warp_size),
       size_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) /
           std::max<std::size_t>(shared, 1)});
}

std::size_t resident_blocks(const Function& function, std::size_t threads,
                            std::size_t dynamic_shared) {
  return blocks_per_multiprocessor(function, threads, dynamic_shared) *
         size_attribute(*function.device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
}

}  // namespace cudaload::sim::model
