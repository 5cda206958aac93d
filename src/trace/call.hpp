// One call of an entry point, as everything in this folder sees it.
#pragma once

#include <atomic>
#include <string>

#include "layers/observer_interface.hpp"
#include "trace/points.hpp"

namespace cudaload::trace {

/// All that have one name. It is never freed.
struct Kernel {
  std::string name;  ///< Demangled.
  std::atomic<std::uint64_t> launches{0};
};

struct Call {
  const Point& point;
  const Word* arguments;
  const layers::Passage& passage;

  bool is_made = false;      ///< Whether the library's function has been called, and has returned.
  bool is_injected = false;  ///< Whether CUDALOAD_FAIL gave the result.
  Word result = 0;
  std::uint64_t start = 0;  ///< In ticks.
  std::uint64_t end = 0;
  Kernel* kernel = nullptr;  ///< The one that it is about, if that has a known name.

  /// For leaks: the number of the newest object when the call began. Another thread may get the
  /// handle that this call releases for a newer one, before this call has returned.
  std::uint64_t newest_object = 0;

  std::uint64_t line = 0;     ///< For a text trace: the number of its line, once that is begun.
  std::uint32_t written = 0;  ///< And a bit for each field that is on the line.

  /// Zero for a function that returns no code.
  [[nodiscard]] int code() const { return point.codes != 0 ? static_cast<int>(result) : 0; }
  [[nodiscard]] bool succeeded() const { return is_made && code() == 0; }
};

}  // namespace cudaload::trace
