// Where traces and reports are written.
#pragma once

#include <string>
#include <string_view>

#include "platform/output.hpp"

namespace cudaload::trace {

struct TraceFile {
  platform::Output output;
  /// Has to be written near the start, so that later processes of this run leave the file alone.
  std::string mark;
};

/// Opens a file that is this process's alone. `%p` in the path stands for the process's number,
/// which is put before the extension anyway if another process has the file.
TraceFile open_trace_file(const std::string& path);

/// Writes to standard error, if that works.
void tell(std::string_view text) noexcept;

/// The same for one sentence, which may hold text from outside.
void complain(std::string_view sentence) noexcept;

}  // namespace cudaload::trace
