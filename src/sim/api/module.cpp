// Modules, with their kernels and globals.
#include "sim/api/define.hpp"
#include "sim/model/code.hpp"
#include "sim/model/modules.hpp"
#include "sim/model/queue.hpp"

namespace cudaload::sim::api {
namespace {

void load(Call& call, CUmodule* out, const char* image, const JitLog& log = {}) {
  const Ref<Context> context = call.context();
  CUmodule& handle = call.at(out);
  put_handle(handle,
             *load_module(call, context,
                          read_code(call, architecture_of(*context->device), image, log), log));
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
  load(call, out, image, {call, count, options, values});
}

CUDALOAD_MODEL(cuModuleLoad, Call& call, CUmodule* out, const char* path) {
  const Ref<Context> context = call.context();
  const Code code = read_code_file(call, architecture_of(*context->device), path, {});
  CUmodule& handle = call.at(out);
  put_handle(handle, *load_module(call, context, code));
}

CUDALOAD_RELEASE(cuModuleUnload, handle, Call& call, CUmodule handle) {
  end_when_idle(call, [&] { return call.get<Module>(handle); });
}

CUDALOAD_MODEL(cuModuleGetFunction, Call& call, CUfunction* out, CUmodule handle,
               const char* name) {
  CUfunction& function = call.at(out);
  const Ref<Module> module = call.get<Module>(handle);
  put_handle(function, *function_named(call, *module, &call.at(name)));
}

CUDALOAD_MODEL(cuModuleGetGlobal_v2, Call& call, CUdeviceptr* address, std::size_t* bytes,
               CUmodule handle, const char* name) {
  const Ref<Module> module = call.get<Module>(handle);
  call.require(address != nullptr || bytes != nullptr, "both pointers for results are null.");
  const Block& global = global_named(call, *module, &call.at(name));
  put(address, global.address);
  put(bytes, global.size);
}

CUDALOAD_MODEL(cuFuncGetModule, Call& call, CUmodule* out, CUfunction handle) {
  call.at(out) = pointer_to<CUmodule>(call.get<Function>(handle)->module);
}

CUDALOAD_MODEL(cuFuncGetName, Call& call, const char** out, CUfunction handle) {
  call.at(out) = call.get<Function>(handle)->name.c_str();
}

CUDALOAD_MODEL(cuFuncGetParamInfo, Call& call, CUfunction handle, std::size_t index,
               std::size_t* offset, std::size_t* size) {
  put_parameter(call, *call.get<Function>(handle), index, offset, size);
}

CUDALOAD_MODEL(cuFuncGetAttribute, Call& call, int* out, int attribute, CUfunction handle) {
  int& value = call.at(out);
  value = function_attribute(call, *function_for(call, handle, nullptr), attribute);
}

CUDALOAD_MODEL(cuFuncSetAttribute, Call& call, CUfunction handle, int attribute, int value) {
  set_function_attribute(call, *function_for(call, handle, nullptr), attribute, value);
}

// A preference, which nothing can read back.
CUDALOAD_MODEL(cuFuncSetCacheConfig, Call& call, CUfunction handle, unsigned config) {
  function_for(call, handle, nullptr);
  call.require(config <= CU_FUNC_CACHE_PREFER_EQUAL, "there is no such cache configuration.");
}

}  // namespace cudaload::sim::api
