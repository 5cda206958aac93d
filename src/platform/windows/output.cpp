#include "platform/output.hpp"

#include <system_error>

#include "platform/windows/win32.hpp"

namespace cudaload::platform {
namespace {

void check(bool succeeded) {
  if (!succeeded) throw std::system_error(static_cast<int>(GetLastError()), std::system_category());
}

HANDLE as_handle(std::intptr_t number) {
  return reinterpret_cast<HANDLE>(number);  // NOLINT(performance-no-int-to-ptr)
}

std::intptr_t as_number(HANDLE handle) { return reinterpret_cast<std::intptr_t>(handle); }

}  // namespace

Output::Output(std::intptr_t handle, bool is_own) : handle_(handle), is_own_(is_own) {}

Output Output::standard_error() { return {as_number(GetStdHandle(STD_ERROR_HANDLE)), false}; }

// Each process is a run of its own here, so no file has its mark yet.
std::optional<Output> Output::claim(const std::string& path, std::string_view /*mark*/) {
  HANDLE file = CreateFileW(widen(path).c_str(), GENERIC_WRITE, FILE_SHARE_READ, nullptr,
                            CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (file == INVALID_HANDLE_VALUE && GetLastError() == ERROR_SHARING_VIOLATION)
    return std::nullopt;
  check(file != INVALID_HANDLE_VALUE);
  return Output(as_number(file), GetFileType(file) == FILE_TYPE_DISK);
}

Output Output::scratch(const std::string& folder) {
  std::array<wchar_t, MAX_PATH> path{};
  check(GetTempFileNameW(widen(folder).c_str(), L"cud", 0, path.data()) != 0);
  HANDLE file = CreateFileW(path.data(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, CREATE_ALWAYS,
                            FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, nullptr);
  check(file != INVALID_HANDLE_VALUE);
  return {as_number(file), true};
}

void Output::write(std::string_view bytes) const {
  for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
    check(WriteFile(as_handle(handle_), bytes.data(), static_cast<DWORD>(bytes.size()), &written,
                    nullptr) != 0);
  }
}

void Output::seek(std::uint64_t position) const {
  LARGE_INTEGER distance{};
  distance.QuadPart = static_cast<LONGLONG>(position);
  check(SetFilePointerEx(as_handle(handle_), distance, nullptr, FILE_BEGIN) != 0);
}

void Output::cut(std::uint64_t position) const {
  seek(position);
  check(SetEndOfFile(as_handle(handle_)) != 0);
}

void Output::read(void* into, std::size_t size) const {
  DWORD got = 0;
  check(ReadFile(as_handle(handle_), into, static_cast<DWORD>(size), &got, nullptr) != 0);
  if (got != size) throw std::system_error(ERROR_HANDLE_EOF, std::system_category());
}

std::string anchored_path(const std::string& path) { return full_path(path); }

}  // namespace cudaload::platform
