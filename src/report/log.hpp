// The log: silent unless CUDALOAD_LOG or a callback asks for it.
#pragma once

#include <cudaload/cudaload.h>

#include <new>
#include <string_view>

#include "platform/process.hpp"

namespace cudaload::report {

void log_to_stderr(bool enabled);
void set_log_callback(cudaload_log_callback callback, void* user);

bool is_logging();
void log(std::string_view line);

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
