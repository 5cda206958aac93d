// The options of a load or a link that ask for a log.
#pragma once

#include "sim/model/call.hpp"

namespace cudaload::sim::model {

/// It points into the program's arrays, in which each size is replaced by the length of its text.
class JitLog {
 public:
  JitLog() = default;
  JitLog(Call& call, unsigned count, const int* options, void** values);

  /// Writes the error, which is empty on success.
  void write(std::string_view error) const;

 private:
  struct Buffer {
    char* text = nullptr;
    std::size_t capacity = 0;
    void** length = nullptr;

    void write(std::string_view content) const;
  };

  Buffer information_;
  Buffer errors_;
};

}  // namespace cudaload::sim::model
