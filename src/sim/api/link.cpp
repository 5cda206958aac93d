// The JIT linker, for PTX. What it makes is a fatbin of its inputs, which only the simulator loads.

#include "sim/api/define.hpp"
#include "sim/model/code.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/model/modules.hpp"
#include "sim/ptx/execute/program.hpp"
#include "sim/ptx/parse/fatbin.hpp"
#include "support/strings.hpp"

namespace cudaload::sim::api {
namespace {

// It outlasts a reset of the context that it was made in, as on a GPU.
struct Linker : Object {
  static constexpr Type own_type = Type::linker;
  Ref<Context> home;
  JitLog log;
  Code code;
  std::string image;
};

void add(Call& call, Linker& linker, int type, const Code& code) {
  if (code.ptx.empty())
    call.not_modelled(compose("linking an input of type {} that has no PTX", type));
  linker.code.ptx.insert(linker.code.ptx.end(), code.ptx.begin(), code.ptx.end());
}

void check_type(Call& call, int type) {
  if (type == CU_JIT_INPUT_PTX || type == CU_JIT_INPUT_FATBINARY || type == CU_JIT_INPUT_CUBIN)
    return;
  call.not_modelled(
      compose("linking an input of type {}, which is neither PTX nor a fatbin", type));
}

}  // namespace

CUDALOAD_MODEL(cuLinkCreate_v2, Call& call, unsigned count, const int* options, void** values,
               CUlinkState* out) {
  const Ref<Context> context = call.context();
  CUlinkState& handle = call.at(out);
  const JitLog log(call, count, options, values);
  const Ref<Linker> linker = call.add<Linker>(context->device);
  linker->home = context;
  linker->log = log;
  put_handle(handle, *linker);
}

CUDALOAD_MODEL(cuLinkAddData_v2, Call& call, CUlinkState handle, int type, const char* data,
               std::size_t size, const char* /*name*/, unsigned /*count*/, const int* /*options*/,
               void** /*values*/) {
  const Ref<Linker> linker = call.get<Linker>(handle);
  check_type(call, type);
  call.require(data != nullptr && size != 0, "the input is null or empty.");
  add(call, *linker, type,
      read_code(call, architecture_of(*linker->device), data, linker->log, size));
}

CUDALOAD_MODEL(cuLinkAddFile_v2, Call& call, CUlinkState handle, int type, const char* path,
               unsigned /*count*/, const int* /*options*/, void** /*values*/) {
  const Ref<Linker> linker = call.get<Linker>(handle);
  check_type(call, type);
  add(call, *linker, type,
      read_code_file(call, architecture_of(*linker->device), path, linker->log));
}

// Loading the code once finds what is wrong with it.
CUDALOAD_MODEL(cuLinkComplete, Call& call, CUlinkState handle, void** out, std::size_t* size) {
  const Ref<Linker> linker = call.get<Linker>(handle);
  void*& image = call.at(out);
  call.require(!linker->code.ptx.empty(), "the linker has no inputs.");
  const Ref<Context> context = linker->home->ended_by == nullptr ? linker->home : call.context();
  const Ref<Module> trial = load_module(call, context, linker->code, linker->log);
  const std::vector<std::string> undefined = trial->program->undefined;
  end(call.state, trial, call.site.name);
  if (!undefined.empty()) {
    const std::string why = compose("no input defines {}", support::quoted(undefined[0]));
    linker->log.write(why);
    call.invalid(why + ".", CUDA_ERROR_INVALID_SOURCE);
  }
  std::vector<std::string_view> texts;
  for (const auto& unit : linker->code.ptx) texts.emplace_back(*unit->text);
  linker->image = ptx::parse::bundle(texts);
  image = linker->image.data();
  put(size, linker->image.size());
}

CUDALOAD_RELEASE(cuLinkDestroy, handle, Call& call, CUlinkState handle) {
  const Ref<Linker> linker = call.get<Linker>(handle);
  end(call.state, linker, call.site.name);
  linker->code = {};
  std::string().swap(linker->image);
}

}  // namespace cudaload::sim::api
