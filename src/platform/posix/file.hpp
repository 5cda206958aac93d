// Reading files and folders. Whatever fails for want of memory or a descriptor throws.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace cudaload::platform {

/// Throws if that value of `errno` stands for a shortage.
void throw_if_shortage(int error);

bool exists(const std::string& path);

class File {
 public:
  /// Does not block on a named pipe.
  explicit File(const std::string& path);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  explicit operator bool() const { return descriptor_ >= 0; }
  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Up to `limit` bytes from the start; empty on any failure.
  [[nodiscard]] std::string head(std::size_t limit) const;

  /// All of it, for as long as this object lasts; empty on any failure.
  std::string_view map();

 private:
  int descriptor_;
  std::string_view mapped_;
};

}  // namespace cudaload::platform
