// Shared libraries: looking at their files, and opening them.
#pragma once

#include <cudaload/reasons.h>

#include <cstdint>
#include <functional>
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

  explicit operator bool() const { return reason != CUDALOAD_REASON_OK; }
};

/// What a file says about itself before it is loaded.
struct LibraryFile {
  std::pair<std::uint64_t, std::uint64_t> identity;  ///< Equal for two paths to one file.
  std::string real_path;                             ///< With links followed.
  Fault fault;                                       ///< Set if loading it would fail or crash.
};

/// Reads a file's headers without running any of it. Nothing if there is no such file.
std::optional<LibraryFile> inspect(const std::string& path);

bool is_folder(const std::string& path);
std::string absolute(const std::string& path);
std::string folder_of(const std::string& path);
std::string join(const std::string& folder, std::string_view name);

struct CloseLibrary {
  void operator()(void* handle) const;
};
using Library = std::unique_ptr<void, CloseLibrary>;
using Function = void (*)();

/// When a library's own imports are bound. Binding them on use is faster, but then one that is
/// missing ends the process instead of failing the load.
enum class Imports { now, on_use };

/// Opens the file at an absolute path. On failure returns null and sets `fault`.
Library open_library(const std::string& path, Fault& fault, Imports imports = Imports::now);

/// The exported function of that name, or null.
Function find_function(void* library, const char* name);

/// Visits exported functions several times faster than find_function() finds them. It leaves out
/// any for which it cannot be sure of giving the same answer, and is false if that is all of them.
using FunctionVisitor = std::function<void(const char* name, Function function)>;
bool list_functions(void* library, const FunctionVisitor& visit);

/// The paths of the libraries in this process that answer to a file name such as "libcuda.so.1".
std::vector<std::string> loaded_libraries(std::string_view name);

/// The file that holds cudaload's code: the shared library, a plugin or the program.
std::string own_module();

/// Loads the compilers that a driver opens by bare name, from the driver's own folder.
void load_companions(const std::string& folder, const std::string& release);

}  // namespace cudaload::platform
