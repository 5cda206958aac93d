// Turns parsed modules into one program.
#pragma once

#include <functional>

#include "sim/ptx/execute/program.hpp"

namespace cudaload::sim::ptx::compile {

/// Gives a global or a constant its memory, which is zeroed, and returns the host address.
using Allocate = std::function<std::uint64_t(const parse::Variable&)>;

/// Allocates and initializes the variables, and decodes each function. Throws `parse::Error` for
/// PTX that is wrong. An instruction that is only not supported stops a kernel that reaches it.
execute::Program link(const std::vector<const parse::Module*>& modules, const Allocate& allocate);

}  // namespace cudaload::sim::ptx::compile
