// Errors as counted blocks that hold all of their text, and so outlast the module that failed.
#pragma once

#include <cudaload/detail/runtime.h>

namespace cudaload::runtime {

const cudaload_error* make_error(const cudaload_error& parts, bool has_note) noexcept;
void retain(const cudaload_error* error) noexcept;
void release(const cudaload_error* error) noexcept;

void keep(const cudaload_error* error) noexcept;
/// Does nothing if there was no failure, or the driver is shutting down and frees everything
/// itself.
void keep(const cudaload_failure& failure, const char* file, int line) noexcept;
const cudaload_error* kept_error(bool forget) noexcept;

}  // namespace cudaload::runtime
