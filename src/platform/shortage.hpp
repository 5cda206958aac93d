// Running out of something says nothing about the file that was being read, so it ends the search
// instead of passing that file over. A lack of memory is a plain std::bad_alloc.
#pragma once

#include <new>
#include <string_view>

namespace cudaload::platform {

/// Whoever can do without memory can do without this too.
struct NoDescriptor : std::bad_alloc {
  static constexpr std::string_view text = "no free file descriptor";
  [[nodiscard]] const char* what() const noexcept override { return text.data(); }
};

}  // namespace cudaload::platform
