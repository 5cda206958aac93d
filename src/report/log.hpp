// The log: silent unless CUDALOAD_LOG or a callback asks for it.
#pragma once

#include <cudaload/cudaload.h>

#include <new>
#include <string_view>

#include "platform/process.hpp"

namespace cudaload::report {

/// How much a line matters, and the least that goes to standard error. A callback gets every line.
enum class Weight { routine, problem, none };

void log_to_stderr(Weight least);
/// Has `prepare` called before each line that goes there.
void before_stderr(void (*prepare)());
void set_log_callback(cudaload_log_callback callback, void* user);

bool is_logging();
void log(std::string_view line, Weight weight = Weight::problem);

/// Logs the line that `make` returns. A call must not fail for want of memory to describe it.
template <typename Make>
void log_made(Make make) noexcept {
  if (!is_logging()) return;
  const platform::ErrorNumberRestored restored;
  try {
    log(make());
  } catch (const std::bad_alloc&) {
    return;
  }
}

}  // namespace cudaload::report
