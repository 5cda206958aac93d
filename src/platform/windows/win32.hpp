// Win32 for code that keeps its text in UTF-8.
#pragma once

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <string>
#include <string_view>

namespace cudaload::platform {

inline std::wstring widen(std::string_view text) {
  const auto size = static_cast<int>(text.size());
  std::wstring wide(text.size(), L'\0');
  const int length = MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size);
  wide.resize(static_cast<std::size_t>(length));
  return wide;
}

inline std::string narrow(std::wstring_view wide) {
  const auto size = static_cast<int>(wide.size());
  std::string text(wide.size() * 3, '\0');
  const int length =
      WideCharToMultiByte(CP_UTF8, 0, wide.data(), size, text.data(), size * 3, nullptr, nullptr);
  text.resize(static_cast<std::size_t>(length));
  return text;
}

/// The text that `fill(buffer, capacity)` writes. Such functions return its length if it fits, and
/// the capacity or more if it does not.
template <typename Fill>
std::string text_from(const Fill& fill) {
  std::wstring buffer(MAX_PATH, L'\0');
  while (true) {
    const DWORD length = fill(buffer.data(), static_cast<DWORD>(buffer.size()));
    if (length < buffer.size()) return narrow({buffer.data(), length});
    buffer.resize(buffer.size() * 2);
  }
}

inline std::string full_path(const std::string& path) {
  return text_from([wide = widen(path)](wchar_t* buffer, DWORD capacity) {
    return GetFullPathNameW(wide.c_str(), capacity, buffer, nullptr);
  });
}

/// Null stands for the program.
inline std::string file_of(HMODULE module) {
  return text_from([module](wchar_t* buffer, DWORD capacity) {
    return GetModuleFileNameW(module, buffer, capacity);
  });
}

/// Null if the address is in no module. This does not keep the module loaded.
inline HMODULE module_holding(const void* address) {
  HMODULE module = nullptr;
  GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
      static_cast<LPCWSTR>(address), &module);
  return module;
}

}  // namespace cudaload::platform
