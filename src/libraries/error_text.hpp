// A library's error-text function, for when the library is not there.
#pragma once

#include "loader/binding.hpp"

namespace cudaload::libraries {

/// The code's name, which may be null. For the code that stands for "absent", the reason follows
/// it.
const char* absent_error_text(const loader::Library& library, int code, const char* name) noexcept;

}  // namespace cudaload::libraries
