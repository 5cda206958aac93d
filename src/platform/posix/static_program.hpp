// Programs that are linked with -static.
#pragma once

#include <string>

namespace cudaload::platform {

bool is_static_program();

/// Why this program would crash in opening any library; empty if it would not.
std::string static_program_conflict();

}  // namespace cudaload::platform
