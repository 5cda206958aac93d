#include "platform/library.hpp"

#include "platform/windows/win32.hpp"

namespace cudaload::platform {
namespace {

// Keeps Windows from showing a dialog about a damaged file or an empty drive.
class NoDialogs {
 public:
  NoDialogs() {
    SetThreadErrorMode(GetThreadErrorMode() | SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX,
                       &before_);
  }
  ~NoDialogs() { SetThreadErrorMode(before_, nullptr); }
  NoDialogs(const NoDialogs&) = delete;
  NoDialogs& operator=(const NoDialogs&) = delete;

 private:
  DWORD before_ = 0;
};

std::string error_text(DWORD error) {
  std::string text = text_from([error](wchar_t* buffer, DWORD capacity) {
    return FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr,
                          error, 0, buffer, capacity, nullptr);
  });
  text.erase(text.find_last_not_of(". \r\n") + 1);
  return "Win32 error " + std::to_string(error) + (text.empty() ? "" : ", " + text);
}

std::string path_of(HMODULE module) {
  return text_from([module](wchar_t* buffer, DWORD capacity) {
    return GetModuleFileNameW(module, buffer, capacity);
  });
}

}  // namespace

// LoadLibraryEx checks a file's headers and length itself.
std::optional<LibraryFile> inspect(const std::string& path) {
  const NoDialogs quiet;
  HANDLE file =
      CreateFileW(widen(path).c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                  nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (file == INVALID_HANDLE_VALUE) {
    const DWORD error = GetLastError();
    if (error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND) return std::nullopt;
    return LibraryFile{{}, path, {CUDALOAD_REASON_UNLOADABLE_DRIVER, error_text(error)}};
  }
  BY_HANDLE_FILE_INFORMATION facts{};
  GetFileInformationByHandle(file, &facts);
  CloseHandle(file);
  const std::uint64_t index = std::uint64_t{facts.nFileIndexHigh} << 32U | facts.nFileIndexLow;
  return LibraryFile{{facts.dwVolumeSerialNumber, index}, path, {}};
}

bool is_folder(const std::string& path) {
  const NoDialogs quiet;
  const DWORD attributes = GetFileAttributesW(widen(path).c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

std::string absolute(const std::string& path) {
  return text_from([wide = widen(path)](wchar_t* buffer, DWORD capacity) {
    return GetFullPathNameW(wide.c_str(), capacity, buffer, nullptr);
  });
}

std::string folder_of(const std::string& path) { return path.substr(0, path.find_last_of("\\/")); }

std::string join(const std::string& folder, std::string_view name) {
  std::string path = folder;
  if (path.empty() || path.back() != '\\') path += '\\';
  return path += name;
}

void CloseLibrary::operator()(void* handle) const { FreeLibrary(static_cast<HMODULE>(handle)); }

Library open_library(const std::string& path, Fault& fault, Imports /*imports*/) {
  const NoDialogs quiet;
  // Without the last dot, Windows would add ".dll" to a name that has no extension.
  const bool has_extension = path.find('.', folder_of(path).size()) != std::string::npos;
  const std::wstring name = widen(has_extension ? path : path + '.');
  Library library(LoadLibraryExW(name.c_str(), nullptr,
                                 LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32));
  const DWORD error = GetLastError();
  if (library) {
    fault = {};
  } else if (error == ERROR_MOD_NOT_FOUND) {
    fault = {CUDALOAD_REASON_MISSING_DEPENDENCY, "another DLL (" + error_text(error) + ")"};
  } else if (error == ERROR_BAD_EXE_FORMAT) {
    fault = {CUDALOAD_REASON_DAMAGED_DRIVER,
             "it is not a whole x64 DLL (" + error_text(error) + ")"};
  } else {
    fault = {CUDALOAD_REASON_UNLOADABLE_DRIVER, error_text(error)};
  }
  return library;
}

Function find_function(void* library, const char* name) {
  return reinterpret_cast<Function>(GetProcAddress(static_cast<HMODULE>(library), name));
}

// Exports may be forwarded to other DLLs, which only GetProcAddress follows.
bool list_functions(void* /*library*/, const FunctionVisitor& /*visit*/) { return false; }

std::vector<std::string> loaded_libraries(std::string_view name) {
  HMODULE module = nullptr;
  if (GetModuleHandleExW(0, widen(name).c_str(), &module) == 0) return {};
  const Library held(module);
  return {path_of(module)};
}

std::string own_module() {
  static const wchar_t anchor = 0;
  HMODULE module = nullptr;
  GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
      &anchor, &module);
  return path_of(module);
}

// The Windows driver finds its compilers in the driver store.
void load_companions(const std::string& /*folder*/, const std::string& /*release*/) {}

}  // namespace cudaload::platform
