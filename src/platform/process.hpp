// The running process: its environment, its standard error, and forks.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cudaload::platform {

/// An environment variable. Set-uid programs see none.
std::optional<std::string> environment(const char* name);

void write_to_stderr(std::string_view text);

/// How many forks without an exec lie behind this process.
unsigned fork_generation();

void sleep_briefly();

/// While one exists, `fork` waits and its thread cannot be cancelled, so that neither leaves a
/// library half loaded or a lock held. It excludes no other thread, and it nests.
class Uninterrupted {
 public:
  Uninterrupted();
  ~Uninterrupted();  // NOLINT(performance-trivially-destructible): it is on Windows.
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
};

/// Puts back the thread's last system error, so that a call shows nothing of the work behind it.
class ErrorNumberRestored {
 public:
  ErrorNumberRestored();
  ~ErrorNumberRestored();
  ErrorNumberRestored(const ErrorNumberRestored&) = delete;
  ErrorNumberRestored& operator=(const ErrorNumberRestored&) = delete;

 private:
  struct Errors {
    int of_c_library;
    unsigned long of_windows;
  };
  Errors saved_;
};

}  // namespace cudaload::platform
