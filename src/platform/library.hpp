// Shared libraries: looking at their files, and opening them.
#pragma once

#include <cudaload/reasons.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cudaload::platform {

/// Why a file cannot be used, with the evidence: a size, an architecture, a dependency's name.
struct Fault {
  cudaload_reason reason = CUDALOAD_REASON_OK;
  std::string detail;
  bool is_harmful = false;  ///< Opening the file could crash or hang.

  explicit operator bool() const { return reason != CUDALOAD_REASON_OK; }
};

/// What a file says about itself before it is loaded.
struct LibraryFile {
  /// Equal for two paths to one file, until it is written to.
  std::array<std::uint64_t, 4> identity;
  std::string real_path;  ///< With links followed.
  Fault fault;            ///< Set if loading it would fail or crash.
  std::uint64_t size = 0;
};

/// Reads a file's headers without running any of it. Nothing if there is no such file.
std::optional<LibraryFile> inspect(const std::string& path);

/// Digits and dots that follow `marker` in a library's file; "" if there are none.
std::string number_after(const std::string& path, std::string_view marker);

/// Up to `limit` bytes from the start of a file; empty if it cannot be read.
std::string read_start(const std::string& path, std::size_t limit);

/// The names in a folder that match a pattern of support/patterns.hpp, sorted. Nothing if it cannot
/// be read.
std::optional<std::vector<std::string>> list_folder(const std::string& folder,
                                                    std::string_view pattern);

bool is_folder(const std::string& path);
bool is_absolute(std::string_view path);
std::string absolute(const std::string& path);
std::string folder_of(const std::string& path);
std::string join(const std::string& folder, std::string_view name);

struct CloseLibrary {
  void operator()(void* handle) const;
};
using Library = std::unique_ptr<void, CloseLibrary>;

/// Opens the file at an absolute path, and binds its imports, so that a missing one is a fault and
/// not the end of the process. On failure returns null and sets `fault`. A dependency that the
/// system does not find is looked for beside the file, and then in `folders`.
Library open_library(const std::string& path, Fault& fault,
                     const std::vector<std::string>& folders = {});

/// Opens the parts of the C library that the toolkit's libraries need. The run path of some of
/// those has an empty element, so they would look for these in the working folder.
std::vector<Library> open_system_libraries();

/// Whether a hook or an auditor could answer a file name with a file that no search would find.
bool may_be_redirected();

/// What the system opens for a bare file name or a path, or null. It does not vet the file.
Library open_by_name(const char* name);

/// The file of an open library; "" if that cannot be told.
std::string path_of(void* library);

struct LoadedLibrary {
  std::string path;
  bool may_be_hook;  ///< Preloaded, and with nothing but its file's name to say what it is.
};

/// The libraries in this process that answer to a file name such as "libcuda.so.1", or a pattern.
std::vector<LoadedLibrary> loaded_libraries(std::string_view name);

/// Leaves `dlerror()` with nothing to say of the calls that this thread has made.
void clear_library_error();

/// The program's file, by each path that is known to lead to it. None if it is set-uid.
std::vector<std::string> program_paths();

/// The file that holds cudaload's code: the shared library, a plugin or the program.
std::string own_module();

}  // namespace cudaload::platform
