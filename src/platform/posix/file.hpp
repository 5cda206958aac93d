// A file that is open for reading.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cstddef>
#include <string>

namespace cudaload::platform {

class File {
 public:
  /// Does not block on a named pipe.
  explicit File(const std::string& path)
      : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) {}
  ~File() {
    if (descriptor_ >= 0) close(descriptor_);
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  explicit operator bool() const { return descriptor_ >= 0; }
  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Up to `limit` bytes from the start; empty on any failure.
  [[nodiscard]] std::string head(std::size_t limit) const {
    std::string text(*this ? limit : 0, '\0');
    const ssize_t got = *this ? read(descriptor_, text.data(), limit) : 0;
    text.resize(got > 0 ? static_cast<std::size_t>(got) : 0);
    return text;
  }

 private:
  int descriptor_;
};

}  // namespace cudaload::platform
