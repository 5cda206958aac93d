// Files that a trace is written to. Whatever fails throws `std::system_error`, and no failure
// raises a signal.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace cudaload::platform {

/// It stays open until the process ends or runs another program. The caller does the locking.
class Output {
 public:
  static Output standard_error();

  /// Opens a file for this process alone, and empties it. Nothing if a live process has claimed
  /// it, or if it has `mark` near its start. A device or a pipe is shared, and only appended to.
  static std::optional<Output> claim(const std::string& path, std::string_view mark);

  /// A file in that folder which has no name, or loses it when the process ends.
  static Output scratch(const std::string& folder);

  /// Whether it is a file that only this process writes, so that it can seek.
  [[nodiscard]] bool is_own() const { return is_own_; }

  void write(std::string_view bytes) const;
  void seek(std::uint64_t position) const;
  /// Ends the file there, and goes there.
  void cut(std::uint64_t position) const;
  /// Reads exactly that many bytes.
  void read(void* into, std::size_t size) const;

 private:
  Output(std::intptr_t handle, bool is_own);
  void check_identity() const;

  std::intptr_t handle_;
  bool is_own_;
  // A program may close descriptors that it never opened, and get their numbers for its own files.
  std::optional<std::array<std::uint64_t, 2>> identity_;
};

/// A path that means the same file whatever the working folder becomes.
std::string anchored_path(const std::string& path);

}  // namespace cudaload::platform
