// Modules, with their kernels and globals.
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <stdexcept>

#include "sim/api/define.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/model/ptx.hpp"
#include "sim/model/queue.hpp"
#include "support/strings.hpp"

namespace cudaload::sim::api {
namespace {

/// The options of a load that ask for a log. Each size is replaced by the length of its text.
class Logs {
 public:
  Logs() = default;
  Logs(unsigned count, const int* options, void** values)
      : count_(count), options_(options), values_(values) {}

  void write(const std::string& error) const {
    write(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
    write(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, error);
  }

 private:
  [[nodiscard]] void** value(int option) const {
    const int* found = std::find(options_, options_ + count_, option);
    return found == options_ + count_ ? nullptr : values_ + (found - options_);
  }

  void write(int buffer_option, int size_option, const std::string& text) const {
    void** buffer = value(buffer_option);
    void** size = value(size_option);
    if (buffer == nullptr || size == nullptr || *buffer == nullptr) return;
    const std::size_t capacity = static_cast<unsigned>(number_of(*size));
    if (capacity == 0) return;
    std::snprintf(static_cast<char*>(*buffer), capacity, "%s", text.c_str());
    *size = pointer_to(std::min(text.size(), capacity - 1));
  }

  unsigned count_ = 0;
  const int* options_ = nullptr;
  void** values_ = nullptr;
};

// A cubin, a fatbin, or the wrapper that nvcc puts around a fatbin.
bool is_binary(const char* image) {
  const std::array magics{"\177ELF", "\x50\xed\x55\xba", "\xb1\x43\x62\x46"};
  return std::any_of(magics.begin(), magics.end(),
                     [&](const char* magic) { return std::strncmp(image, magic, 4) == 0; });
}

Ptx declarations(Call& call, const Device& device, const char* image, const Logs& logs) {
  Ptx ptx;
  if (is_binary(image)) {
    for (const auto& [name, bytes] : call.state.globals) ptx.globals.push_back({name, bytes, {}});
    return ptx;
  }
  call.require(looks_like_ptx(image), "the image is not PTX, a cubin or a fatbin.",
               CUDA_ERROR_INVALID_IMAGE);
  try {
    ptx = read_ptx(image);
    const int own = device.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                    device.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    demand(ptx.target <= static_cast<std::size_t>(own),
           "the target is sm_{}, but the device is sm_{}", ptx.target, own);
    return ptx;
  } catch (const std::invalid_argument& error) {
    logs.write(error.what());
    call.invalid(compose("the PTX is not valid: {}.", error.what()), CUDA_ERROR_INVALID_PTX);
  }
}

Ref<Function> add_function(Call& call, Module& module, const PtxKernel& kernel) {
  Ref<Function>& function = module.functions[kernel.name];
  if (function) return function;
  function = call.add<Function>(module.context);
  function->can_leak = false;
  function->name = kernel.name;
  function->module = module.handle;
  function->parameters = kernel.parameters;
  function->max_threads = module.device->attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  if (kernel.max_threads != 0 &&
      kernel.max_threads < static_cast<std::size_t>(function->max_threads)) {
    function->max_threads = static_cast<int>(kernel.max_threads);
  }
  function->max_dynamic_shared =
      module.device->attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  return function;
}

void add_global(Call& call, Module& module, const PtxGlobal& global) {
  Ref<Block>& block = module.globals[global.name];
  if (block || !global.is_known) return;
  block = allocate(call, module.context, global.is_managed ? Memory::managed : Memory::global,
                   global.size);
  block->can_leak = false;
  std::memset(pointer_to(block->address), 0, global.size);
  global.initial.copy(pointer_to(block->address), global.size);
}

void load(Call& call, CUmodule* out, const char* image, const Logs& logs = {}) {
  const Ref<Context> context = call.context();
  CUmodule& handle = call.at(out);
  const Ptx ptx = declarations(call, *context->device, &call.at(image), logs);
  const Ref<Module> module = call.add<Module>(context);
  module->is_ptx = !is_binary(image);
  try {
    for (const PtxKernel& kernel : ptx.kernels) add_function(call, *module, kernel);
    for (const PtxGlobal& global : ptx.globals) add_global(call, *module, global);
  } catch (...) {
    end(call.state, module, call.site.name);
    throw;
  }
  logs.write("");
  put_handle(handle, *module);
}

}  // namespace

CUDALOAD_MODEL(cuModuleLoadData, Call& call, CUmodule* out, const char* image) {
  load(call, out, image);
}

CUDALOAD_MODEL(cuModuleLoadFatBinary, Call& call, CUmodule* out, const char* image) {
  load(call, out, image);
}

CUDALOAD_MODEL(cuModuleLoadDataEx, Call& call, CUmodule* out, const char* image, unsigned count,
               const int* options, void** values) {
  call.require(count == 0 || (options != nullptr && values != nullptr), "the options are null.");
  load(call, out, image, {count, options, values});
}

CUDALOAD_MODEL(cuModuleLoad, Call& call, CUmodule* out, const char* path) {
  call.context();
  std::ifstream file(&call.at(path), std::ios::binary);
  if (!file) throw Failure{CUDA_ERROR_FILE_NOT_FOUND};
  std::string image;
  std::getline(file, image, '\0');
  load(call, out, image.c_str());
}

CUDALOAD_MODEL(cuModuleUnload, Call& call, CUmodule handle) {
  const Ref<Context> context = call.get<Module>(handle)->context;
  wait_for(call.state, call.lock, pending_in(call.state, context.get()));
  end(call.state, call.get<Module>(handle), call.site.name);
}

CUDALOAD_MODEL(cuModuleGetFunction, Call& call, CUfunction* out, CUmodule handle,
               const char* name) {
  CUfunction& function = call.at(out);
  const Ref<Module> module = call.get<Module>(handle);
  const std::string_view wanted = &call.at(name);
  if (module->functions.count(wanted) == 0) {
    if (module->is_ptx) throw Failure{CUDA_ERROR_NOT_FOUND};
    if (call.state.kernels.count(wanted) == 0) {
      call.violation(CUDA_ERROR_NOT_FOUND, CUDALOAD_SIM_NO_KERNEL,
                     compose("{} is binary, so it has only the kernels that sim::define_kernel has "
                             "defined, and {} is not among them.",
                             *module, support::quoted(wanted)));
    }
  }
  put_handle(function, *add_function(call, *module, {name, {}}));
}

CUDALOAD_MODEL(cuModuleGetGlobal_v2, Call& call, CUdeviceptr* address, std::size_t* bytes,
               CUmodule handle, const char* name) {
  const Ref<Module> module = call.get<Module>(handle);
  call.require(address != nullptr || bytes != nullptr, "both pointers for results are null.");
  const auto found = module->globals.find(std::string_view(&call.at(name)));
  if (found == module->globals.end()) {
    call.require(module->functions.count(std::string_view(name)) == 0, "that name is a kernel's.");
    if (module->is_ptx) throw Failure{CUDA_ERROR_NOT_FOUND};
    call.violation(CUDA_ERROR_NOT_FOUND, CUDALOAD_SIM_NOT_MODELLED,
                   compose("{} is binary, so it has only the globals that sim::define_global had "
                           "defined, and {} is not among them.",
                           *module, support::quoted(name)));
  }
  if (!found->second) call.not_modelled(compose("the initial value of {}", support::quoted(name)));
  put(address, found->second->address);
  put(bytes, found->second->size);
}

CUDALOAD_MODEL(cuFuncGetModule, Call& call, CUmodule* out, CUfunction handle) {
  call.at(out) = pointer_to<CUmodule>(call.get<Function>(handle)->module);
}

CUDALOAD_MODEL(cuFuncGetName, Call& call, const char** out, CUfunction handle) {
  call.at(out) = call.get<Function>(handle)->name.c_str();
}

// Programs find the end of the parameters by asking for one more, so that is no finding.
CUDALOAD_MODEL(cuFuncGetParamInfo, Call& call, CUfunction handle, std::size_t index,
               std::size_t* offset, std::size_t* size) {
  const Ref<Function> function = call.get<Function>(handle);
  const bool is_ptx = call.get<Module>(pointer_to<CUmodule>(function->module))->is_ptx;
  const auto& parameters =
      is_ptx ? function->parameters : call.state.kernels.at(function->name)->parameters;
  // A host function that takes only the launch stands for a kernel of any parameters.
  if (!is_ptx && parameters.empty()) throw Failure{CUDA_ERROR_NOT_SUPPORTED};
  if (index >= parameters.size()) throw Failure{CUDA_ERROR_INVALID_VALUE};
  std::size_t start = 0;
  for (std::size_t i = 0; i <= index; ++i) {
    const std::size_t alignment = std::max<std::size_t>(parameters[i].alignment, 1);
    start = (start + alignment - 1) / alignment * alignment + (i < index ? parameters[i].size : 0);
  }
  call.at(offset) = start;
  put(size, parameters[index].size);
}

CUDALOAD_MODEL(cuFuncGetAttribute, Call& call, int* out, int attribute, CUfunction handle) {
  int& value = call.at(out);
  const Ref<Function> function = call.get<Function>(handle);
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: value = function->max_threads; break;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
      value = function->max_dynamic_shared;
      break;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: value = function->carveout; break;
    default: call.not_modelled(compose("function attribute {}, which needs a compiler", attribute));
  }
}

CUDALOAD_MODEL(cuFuncSetAttribute, Call& call, CUfunction handle, int attribute, int value) {
  const Ref<Function> function = call.get<Function>(handle);
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
    const int most =
        function->device->attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    call.require(value >= 0 && value <= most, "the device has not that much shared memory.");
    function->max_dynamic_shared = value;
  } else if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) {
    call.require(value >= -1 && value <= 100, "the carveout is a percentage, or -1.");
    function->carveout = value;
  } else {
    call.require(attribute > CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                 "that attribute cannot be set.");
    call.not_modelled(compose("function attribute {}", attribute));
  }
}

// A preference, which nothing can read back.
CUDALOAD_MODEL(cuFuncSetCacheConfig, Call& call, CUfunction handle, unsigned config) {
  call.get<Function>(handle);
  call.require(config <= CU_FUNC_CACHE_PREFER_EQUAL, "there is no such cache configuration.");
}

}  // namespace cudaload::sim::api
