#include "platform/library.hpp"

#include <algorithm>

#include "platform/shortage.hpp"
#include "platform/windows/win32.hpp"
#include "support/patterns.hpp"
#include "support/strings.hpp"

// After windows.h.
#include <psapi.h>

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

void throw_if_shortage(DWORD error) {
  if (error == ERROR_TOO_MANY_OPEN_FILES) throw NoDescriptor();
  if (error == ERROR_NOT_ENOUGH_MEMORY || error == ERROR_OUTOFMEMORY ||
      error == ERROR_COMMITMENT_LIMIT || error == ERROR_NO_SYSTEM_RESOURCES) {
    throw std::bad_alloc();
  }
}

bool is_called(std::string_view pattern, std::string_view name) {
  return support::same_in_any_case(pattern, name) || support::matches(pattern, name);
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
    throw_if_shortage(error);
    return LibraryFile{{}, path, {CUDALOAD_REASON_UNLOADABLE_DRIVER, error_text(error)}};
  }
  BY_HANDLE_FILE_INFORMATION facts{};
  GetFileInformationByHandle(file, &facts);
  CloseHandle(file);
  const std::uint64_t index = std::uint64_t{facts.nFileIndexHigh} << 32U | facts.nFileIndexLow;
  return LibraryFile{
      {facts.dwVolumeSerialNumber, index, facts.nFileSizeLow, facts.ftLastWriteTime.dwLowDateTime},
      path,
      {},
      std::uint64_t{facts.nFileSizeHigh} << 32U | facts.nFileSizeLow};
}

// Only Linux has a kernel module whose release a file must match.
std::string number_after(const std::string& /*path*/, std::string_view /*marker*/) { return {}; }

std::string read_start(const std::string& path, std::size_t limit) {
  HANDLE file = CreateFileW(widen(path).c_str(), GENERIC_READ, FILE_SHARE_READ, nullptr,
                            OPEN_EXISTING, 0, nullptr);
  if (file == INVALID_HANDLE_VALUE) return {};
  const std::unique_ptr<void, decltype(&CloseHandle)> closing(file, &CloseHandle);
  std::string bytes(std::min<std::size_t>(limit, GetFileSize(file, nullptr)), '\0');
  DWORD got = 0;
  ReadFile(file, bytes.data(), static_cast<DWORD>(bytes.size()), &got, nullptr);
  bytes.resize(got);
  return bytes;
}

std::optional<std::vector<std::string>> list_folder(const std::string& folder,
                                                    std::string_view pattern) {
  const NoDialogs quiet;
  const std::string start(pattern.substr(0, pattern.find_first_of("*#")));
  WIN32_FIND_DATAW entry{};
  HANDLE listing = FindFirstFileW(widen(join(folder, start + '*')).c_str(), &entry);
  if (listing == INVALID_HANDLE_VALUE) {
    throw_if_shortage(GetLastError());
    return std::nullopt;
  }
  const std::unique_ptr<void, decltype(&FindClose)> closing(listing, &FindClose);
  std::vector<std::string> names;
  do {
    std::string name = narrow(entry.cFileName);
    if (name[0] != '.' && support::matches(pattern, name)) names.push_back(std::move(name));
  } while (FindNextFileW(listing, &entry) != 0);
  std::sort(names.begin(), names.end());
  return names;
}

// "C:x" and "\x" depend on the working folder or its drive.
bool is_absolute(std::string_view path) {
  const auto is_slash = [&](std::size_t at) { return path[at] == '\\' || path[at] == '/'; };
  return path.size() > 2 && (path[1] == ':' ? is_slash(2) : is_slash(0) && is_slash(1));
}

bool is_folder(const std::string& path) {
  const NoDialogs quiet;
  const DWORD attributes = GetFileAttributesW(widen(path).c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

std::string absolute(const std::string& path) { return full_path(path); }

std::string folder_of(const std::string& path) { return path.substr(0, path.find_last_of("\\/")); }

std::string join(const std::string& folder, std::string_view name) {
  std::string path = folder;
  if (path.empty() || path.back() != '\\') path += '\\';
  path += name;
  std::replace(path.begin(), path.end(), '/', '\\');
  return path;
}

void CloseLibrary::operator()(void* handle) const { FreeLibrary(static_cast<HMODULE>(handle)); }

Library open_library(const std::string& path, Fault& fault,
                     const std::vector<std::string>& /*folders*/) {
  const NoDialogs quiet;
  // Without the last dot, Windows would add ".dll" to a name that has no extension.
  const bool has_extension = path.find('.', folder_of(path).size()) != std::string::npos;
  const std::wstring name = widen(has_extension ? path : path + '.');
  Library library(LoadLibraryExW(name.c_str(), nullptr,
                                 LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32));
  const DWORD error = GetLastError();
  if (!library) throw_if_shortage(error);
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

std::vector<Library> open_system_libraries() { return {}; }

// Hooks on Windows patch functions or import tables, and so work on any file that we choose.
bool may_be_redirected() { return false; }
Library open_by_name(const char* /*name*/) { return nullptr; }

std::string path_of(void* library) { return file_of(static_cast<HMODULE>(library)); }

void clear_library_error() {}

std::vector<LoadedLibrary> loaded_libraries(std::string_view name) {
  std::vector<HMODULE> modules;
  const auto room = [&] { return static_cast<DWORD>(modules.size() * sizeof(HMODULE)); };
  DWORD bytes = 256 * sizeof(HMODULE);
  while (bytes > room()) {
    modules.resize(bytes / sizeof(HMODULE));
    if (K32EnumProcessModules(GetCurrentProcess(), modules.data(), room(), &bytes) == 0) return {};
  }
  modules.resize(bytes / sizeof(HMODULE));
  std::vector<LoadedLibrary> found;
  for (HMODULE module : modules) {
    std::string path = path_of(module);
    if (is_called(name, support::last_part(path))) found.push_back({std::move(path), false});
  }
  return found;
}

std::vector<std::string> program_paths() { return {path_of(nullptr)}; }

std::string own_module() {
  static const wchar_t anchor = 0;
  return file_of(module_holding(&anchor));
}

}  // namespace cudaload::platform
