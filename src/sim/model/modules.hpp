// Code in a context: modules, their kernels, and what a kernel asks of a device.
#pragma once

#include "sim/model/jit_log.hpp"

namespace cudaload::sim::model {

/// Links the code, and gives its variables their memory.
Ref<Module> load_module(Call& call, const Ref<Context>& context, const Code& code,
                        const JitLog& log = {});

/// The module that a library is in a context. It is loaded when it is first needed.
Ref<Module> module_of(Call& call, Library& library, const Ref<Context>& context);

/// A kernel that the module's PTX has, or for a binary image one that a test has defined.
Ref<Function> function_named(Call& call, Module& module, std::string_view name);

const Block& global_named(Call& call, const Module& module, std::string_view name);

/// The function that a CUfunction is, or that a CUkernel is in the context; for null, the current.
Ref<Function> function_for(Call& call, const void* handle, const Ref<Context>& context);

/// Ends the call, because neither PTX nor a host function stands for the kernel.
[[noreturn]] void no_code(Call& call, CUresult code, const Object& holder, std::string_view name);

int function_attribute(Call& call, const Function& function, int attribute);
void set_function_attribute(Call& call, Function& function, int attribute, int value);

/// The parameters, as the PTX or else the host function has them.
const std::vector<cudaload_sim_parameter>& parameters_of(const Call& call,
                                                         const Function& function);
void put_parameter(Call& call, const Function& function, std::size_t index, std::size_t* offset,
                   std::size_t* size);

/// How many blocks a multiprocessor holds at once, and how many the device. Registers never limit
/// it.
std::size_t blocks_per_multiprocessor(const Function& function, std::size_t threads,
                                      std::size_t dynamic_shared);
std::size_t resident_blocks(const Function& function, std::size_t threads,
                            std::size_t dynamic_shared);

}  // namespace cudaload::sim::model
