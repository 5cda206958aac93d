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

/// The path with this process's number for each `%p`, and `%` for each `%%`.
std::string expanded(std::string named);

/// Opens the expanded path as a file that is this process's alone. The process's number is put
/// before the extension if another process has the file.
TraceFile open_trace_file(const std::string& path);

/// Writes to standard error, if that works.
void tell(std::string_view text) noexcept;

/// The same for one sentence, which may hold text from outside.
void complain(std::string_view sentence) noexcept;

}  // namespace cudaload::trace
