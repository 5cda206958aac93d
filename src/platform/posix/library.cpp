#include "platform/library.hpp"

#include <dlfcn.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "platform/posix/file.hpp"
#include "platform/posix/formats.hpp"
#include "platform/posix/own_module.hpp"

namespace cudaload::platform {
namespace {

std::string real_path(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> real(realpath(path.c_str(), nullptr),
                                                         &std::free);
  return real ? real.get() : path;
}

std::string error_text(int error) {
  std::array<char, 128> buffer{};
  return strerror_r(error, buffer.data(), buffer.size());
}

// Follows the links at the end of a path. Resolving its folders too would take a call for each.
std::string final_name(std::string path) {
  constexpr int most_links = 40;
  std::array<char, PATH_MAX> buffer;
  for (int links = 0; links < most_links; ++links) {
    const ssize_t length = readlink(path.c_str(), buffer.data(), buffer.size());
    if (length <= 0) break;
    const std::string target(buffer.data(), static_cast<std::size_t>(length));
    path = target.front() == '/' ? target : join(folder_of(path), target);
  }
  return path;
}

// dlerror() starts with the name of the object that it failed on, which has no slash only if it
// is a dependency that the search did not find.
Fault last_fault() {
  const char* text = dlerror();
  const std::string error = text != nullptr ? text : "";
  const std::string object = error.substr(0, error.find(": "));
  const bool dependency = object != error && object.find('/') == std::string::npos;
  if (dependency) return {CUDALOAD_REASON_MISSING_DEPENDENCY, object};
  return {CUDALOAD_REASON_UNLOADABLE_DRIVER, error};
}

Library open_if_sound(const std::string& path) {
  const auto file = inspect(path);
  Fault ignored;
  return file && !file->fault ? open_library(path, ignored) : nullptr;
}

}  // namespace

std::optional<LibraryFile> inspect(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return std::nullopt;
  const File file(path);
  const bool opened = file && fstat(file.descriptor(), &status) == 0;
  const int error = errno;
  LibraryFile found{{status.st_dev, status.st_ino}, final_name(path), {}};
  if (!opened && error == ENOENT) {
    found.fault = {CUDALOAD_REASON_DAMAGED_DRIVER, "it is a link to a file that does not exist"};
  } else if (!opened) {
    found.fault = {CUDALOAD_REASON_UNLOADABLE_DRIVER, error_text(error)};
  } else if (!S_ISREG(status.st_mode)) {
    found.fault = {CUDALOAD_REASON_DAMAGED_DRIVER, "it is not a regular file"};
  } else {
    const auto read = [&file](std::uint64_t offset, void* into, std::size_t bytes) {
      return pread(file.descriptor(), into, bytes, static_cast<off_t>(offset)) ==
             static_cast<ssize_t>(bytes);
    };
    found.fault = check_elf(static_cast<std::uint64_t>(status.st_size), read);
  }
  return found;
}

bool is_folder(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

std::string absolute(const std::string& path) {
  return path.rfind('/', 0) == 0 ? path : join(real_path("."), path);
}

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

std::string join(const std::string& folder, std::string_view name) {
  std::string path = folder;
  if (path.empty() || path.back() != '/') path += '/';
  return path += name;
}

void CloseLibrary::operator()(void* handle) const { dlclose(handle); }

Library open_library(const std::string& path, Fault& fault, Imports imports) {
  const int mode = RTLD_LOCAL | (imports == Imports::now ? RTLD_NOW : RTLD_LAZY);
  // Jetson's driver needs libraries beside it, which the dynamic linker does not look for. Once
  // one is loaded, its name resolves.
  thread_local int nesting = 0;
  constexpr int max_nesting = 8;
  std::vector<Library> dependencies;
  for (std::string tried;; tried = fault.detail) {
    if (Library library{dlopen(path.c_str(), mode)}) {
      fault = {};
      return library;
    }
    fault = last_fault();
    const bool is_new = fault.reason == CUDALOAD_REASON_MISSING_DEPENDENCY && fault.detail != tried;
    if (!is_new || nesting == max_nesting) return nullptr;
    ++nesting;
    dependencies.push_back(open_if_sound(join(folder_of(path), fault.detail)));
    --nesting;
    if (!dependencies.back()) return nullptr;
  }
}

Function find_function(void* library, const char* name) {
  return reinterpret_cast<Function>(dlsym(library, name));
}

std::string own_module() {
  const link_map* map = own_link_map();
  return real_path(map != nullptr && map->l_name[0] != '\0' ? map->l_name : "/proc/self/exe");
}

void load_companions(const std::string& folder, const std::string& release) {
  for (const std::string& name :
       {"libnvidia-gpucomp.so." + release, "libnvidia-tileiras.so." + release,
        std::string("libnvidia-ptxjitcompiler.so.1"), std::string("libnvidia-nvvm.so.4"),
        std::string("libnvidia-nvvm70.so.4")}) {
    [[maybe_unused]] void* const kept = open_if_sound(join(folder, name)).release();
  }
}

}  // namespace cudaload::platform
