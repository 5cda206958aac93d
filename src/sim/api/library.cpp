// Libraries, which are code that any context can use. cuda.h has their types only since CUDA 12.
#include <algorithm>

#include "sim/api/define.hpp"
#include "sim/model/code.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/model/modules.hpp"
#include "sim/model/queue.hpp"
#include "sim/ptx/parse/syntax.hpp"

namespace cudaload::sim::api {
namespace {

const LibraryKernel& add_kernel(Call& call, Library& library, std::string_view name) {
  Ref<LibraryKernel> kernel = call.add<LibraryKernel>(call.device(0));
  kernel->can_leak = false;
  kernel->name = name;
  kernel->library = library.handle;
  return *(library.kernels[kernel->name] = kernel);
}

// The PTX that it takes from a fatbin must suit every device.
unsigned oldest_architecture(const Call& call) {
  unsigned oldest = architecture_of(*call.device(0));
  for (const auto& device : call.state.devices) oldest = std::min(oldest, architecture_of(*device));
  return oldest;
}

void load(Call& call, void** out, Code code, const JitLog& log) {
  void*& handle = call.at(out);
  const Ref<Library> library = call.add<Library>(call.device(0));
  library->code = std::move(code);
  for (const auto& unit : library->code.ptx) {
    for (const ptx::parse::Function& function : unit->functions) {
      if (function.is_kernel && !function.scopes.empty() &&
          library->kernels.count(function.name) == 0) {
        add_kernel(call, *library, function.name);
      }
    }
  }
  log.write("");
  put_handle(handle, *library);
}

/// A kernel as it is on a device, for a call that needs no context.
class OnDevice {
 public:
  OnDevice(Call& call, const void* handle, CUdevice ordinal)
      : state_(call.state),
        kernel_(call.get<LibraryKernel>(handle)),
        context_(make<Context>(state_, call.site.name, call.device(ordinal), nullptr)) {
    const Ref<Library> library = call.get<Library>(pointer_to(kernel_->library));
    for (const auto& [id, module] : library->modules) {
      if (module->ended_by == nullptr && module->device == context_->device)
        modules.push_back(module);
    }
    if (modules.empty()) {
      modules.push_back(stand_in_ = module_of(call, *library, context_));
      library->modules.erase(context_->id);
    }
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() {
    if (stand_in_) end(state_, stand_in_, context_->made_by);
  }

  [[nodiscard]] Ref<Function> function(Call& call) const {
    return function_named(call, *modules[0], kernel_->name);
  }

  std::vector<Ref<Module>>
      modules;  ///< If no context has loaded the library, one that is made to ask.

 private:
  State& state_;
  Ref<LibraryKernel> kernel_;
  Ref<Context> context_;
  Ref<Module> stand_in_;
};

void put_global(Call& call, CUdeviceptr* address, std::size_t* bytes, const void* handle,
                const char* name, bool needs_managed) {
  const Ref<Library> library = call.get<Library>(handle);
  call.require(address != nullptr || bytes != nullptr, "both pointers for results are null.");
  const Block& global =
      global_named(call, *module_of(call, *library, call.context()), &call.at(name));
  if (needs_managed && global.kind != Memory::managed) throw Failure{CUDA_ERROR_NOT_FOUND};
  put(address, global.address);
  put(bytes, global.size);
}

}  // namespace

CUDALOAD_MODEL(cuLibraryLoadData, Call& call, void** out, const char* image, const int* options,
               void** values, unsigned count, const int* /*library_options*/,
               void** /*library_values*/, unsigned /*library_count*/) {
  const JitLog log(call, count, options, values);
  load(call, out, read_code(call, oldest_architecture(call), image, log), log);
}

CUDALOAD_MODEL(cuLibraryLoadFromFile, Call& call, void** out, const char* path, const int* options,
               void** values, unsigned count, const int* /*library_options*/,
               void** /*library_values*/, unsigned /*library_count*/) {
  const JitLog log(call, count, options, values);
  load(call, out, read_code_file(call, oldest_architecture(call), path, log), log);
}

CUDALOAD_RELEASE(cuLibraryUnload, handle, Call& call, const void* handle) {
  std::set<Context*> contexts;
  for (const auto& [id, module] : call.get<Library>(handle)->modules)
    contexts.insert(module->context.get());
  wait_for(call.state, call.lock, pending_in(call.state, contexts));
  end(call.state, call.get<Library>(handle), call.site.name);
}

CUDALOAD_MODEL(cuLibraryGetKernel, Call& call, void** out, const void* handle, const char* name) {
  void*& kernel = call.at(out);
  const Ref<Library> library = call.get<Library>(handle);
  const std::string_view wanted = &call.at(name);
  if (const auto found = library->kernels.find(wanted); found != library->kernels.end())
    return put_handle(kernel, *found->second);
  if (library->code.is_binary && call.state.kernels.count(wanted) != 0)
    return put_handle(kernel, add_kernel(call, *library, wanted));
  if (!library->code.ptx.empty()) throw Failure{CUDA_ERROR_NOT_FOUND};
  no_code(call, CUDA_ERROR_NOT_FOUND, *library, wanted);
}

CUDALOAD_MODEL(cuLibraryGetKernelCount, Call& call, unsigned* count, const void* handle) {
  call.at(count) = static_cast<unsigned>(call.get<Library>(handle)->kernels.size());
}

CUDALOAD_MODEL(cuLibraryEnumerateKernels, Call& call, void** kernels, unsigned count,
               const void* handle) {
  void** next = &call.at(kernels);
  for (const auto& [name, kernel] : call.get<Library>(handle)->kernels) {
    if (next != kernels + count) put_handle(*next++, *kernel);
  }
}

CUDALOAD_MODEL(cuLibraryGetModule, Call& call, CUmodule* out, const void* handle) {
  CUmodule& module = call.at(out);
  put_handle(module, *module_of(call, *call.get<Library>(handle), call.context()));
}

CUDALOAD_MODEL(cuLibraryGetGlobal, Call& call, CUdeviceptr* address, std::size_t* bytes,
               const void* handle, const char* name) {
  put_global(call, address, bytes, handle, name, false);
}

CUDALOAD_MODEL(cuLibraryGetManaged, Call& call, CUdeviceptr* address, std::size_t* bytes,
               const void* handle, const char* name) {
  put_global(call, address, bytes, handle, name, true);
}

CUDALOAD_MODEL(cuKernelGetFunction, Call& call, CUfunction* out, const void* handle) {
  CUfunction& function = call.at(out);
  call.get<LibraryKernel>(handle);
  put_handle(function, *function_for(call, handle, nullptr));
}

CUDALOAD_MODEL(cuKernelGetLibrary, Call& call, void** out, const void* handle) {
  call.at(out) = pointer_to(call.get<LibraryKernel>(handle)->library);
}

CUDALOAD_MODEL(cuKernelGetName, Call& call, const char** out, const void* handle) {
  call.at(out) = call.get<LibraryKernel>(handle)->name.c_str();
}

CUDALOAD_MODEL(cuKernelGetParamInfo, Call& call, const void* handle, std::size_t index,
               std::size_t* offset, std::size_t* size) {
  put_parameter(call, *OnDevice(call, handle, 0).function(call), index, offset, size);
}

CUDALOAD_MODEL(cuKernelGetAttribute, Call& call, int* out, int attribute, const void* handle,
               CUdevice device) {
  int& value = call.at(out);
  value = function_attribute(call, *OnDevice(call, handle, device).function(call), attribute);
}

CUDALOAD_MODEL(cuKernelSetAttribute, Call& call, int attribute, int value, const void* handle,
               CUdevice device) {
  const Ref<LibraryKernel> kernel = call.get<LibraryKernel>(handle);
  const OnDevice loaded(call, handle, device);
  for (const Ref<Module>& module : loaded.modules) {
    set_function_attribute(call, *function_named(call, *module, kernel->name), attribute, value);
  }
  kernel->attributes[device][attribute] = value;
}

}  // namespace cudaload::sim::api
