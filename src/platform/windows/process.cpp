#include "platform/process.hpp"

#include <cerrno>

#include "platform/lock.hpp"
#include "platform/windows/win32.hpp"

namespace cudaload::platform {

std::optional<std::string> environment(const char* name) {
  const std::wstring wide = widen(name);
  if (GetEnvironmentVariableW(wide.c_str(), nullptr, 0) == 0) return std::nullopt;
  return text_from([&wide](wchar_t* buffer, DWORD capacity) {
    return GetEnvironmentVariableW(wide.c_str(), buffer, capacity);
  });
}

void write_to_stderr(std::string_view text) {
  const ErrorNumberRestored restored;
  DWORD written = 0;
  WriteFile(GetStdHandle(STD_ERROR_HANDLE), text.data(), static_cast<DWORD>(text.size()), &written,
            nullptr);
}

void sleep_briefly() { Sleep(1); }

ErrorNumberRestored::ErrorNumberRestored() : saved_{errno, GetLastError()} {}

ErrorNumberRestored::~ErrorNumberRestored() {
  errno = saved_.of_c_library;
  SetLastError(saved_.of_windows);
}

static_assert(sizeof(Mutex) == sizeof(SRWLOCK));
void Mutex::lock() { AcquireSRWLockExclusive(reinterpret_cast<SRWLOCK*>(&state_)); }
void Mutex::unlock() { ReleaseSRWLockExclusive(reinterpret_cast<SRWLOCK*>(&state_)); }

// Windows has neither fork nor thread cancellation.
unsigned fork_generation() { return 0; }
Uninterrupted::Uninterrupted() = default;
Uninterrupted::~Uninterrupted() = default;

}  // namespace cudaload::platform
