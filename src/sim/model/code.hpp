// Reads the images that programs load.
#pragma once

#include "sim/model/jit_log.hpp"

namespace cudaload::sim::model {

/// 90 for compute capability 9.0.
unsigned architecture_of(const Device& device);

/// Reads PTX, a cubin or a fatbin. One that is not valid ends the call with a finding, and is also
/// told in the log. `size` is that of the whole image, where the call gives it.
Code read_code(Call& call, unsigned architecture, const char* image, const JitLog& log,
               std::optional<std::size_t> size = std::nullopt);

Code read_code_file(Call& call, unsigned architecture, const char* path, const JitLog& log);

[[noreturn]] void reject_ptx(Call& call, const JitLog& log, std::string_view why);

}  // namespace cudaload::sim::model
