#include "platform/library.hpp"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "platform/posix/file.hpp"
#include "platform/posix/formats.hpp"
#include "platform/posix/module.hpp"
#include "platform/posix/static_program.hpp"

// Null unless LeakSanitizer's runtime is in the process.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::weak, gnu::visibility("default")]] void __lsan_disable();
extern "C" [[gnu::weak, gnu::visibility("default")]] void __lsan_enable();
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace cudaload::platform {
namespace {

// The constructors of NVRTC and nvJitLink allocate 71 KiB that nothing frees. For a release that is
// turned down and unloaded, LeakSanitizer could name no file, so a program could not suppress that.
Library open_unwatched(const std::string& path) {
  if (__lsan_disable != nullptr) __lsan_disable();
  Library library(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
  if (__lsan_enable != nullptr) __lsan_enable();
  return library;
}

std::string real_path(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> real(realpath(path.c_str(), nullptr),
                                                         &std::free);
  if (!real) throw_if_shortage(errno);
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
// is a dependency that the search did not find. From glibc 2.34 on it also sets errno.
Fault last_fault(const std::string& path) {
  throw_if_shortage(errno);
  const char* text = dlerror();
  throw_if_shortage(errno);
  const std::string error = text != nullptr ? text : "";
  // A mapping that fails is reported with no cause. One that fails for us too shows it.
  File(path).map();
  const std::string object = error.substr(0, error.find(": "));
  const bool dependency = object != error && object.find('/') == std::string::npos;
  if (dependency) return {CUDALOAD_REASON_MISSING_DEPENDENCY, object};
  return {CUDALOAD_REASON_UNLOADABLE_DRIVER, error};
}

Library open_dependency(const std::string& name, const std::vector<std::string>& folders) {
  for (const std::string& folder : folders) {
    const std::string path = join(folder, name);
    const auto file = inspect(path);
    Fault ignored;
    if (!file || file->fault) continue;
    if (Library library = open_library(path, ignored, folders)) return library;
  }
  return nullptr;
}

// How deep this thread is in dependencies, which may form a ring.
thread_local int nesting = 0;

struct Nested {
  Nested() { ++nesting; }
  ~Nested() { --nesting; }
  Nested(const Nested&) = delete;
  Nested& operator=(const Nested&) = delete;
};

}  // namespace

std::optional<LibraryFile> inspect(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return std::nullopt;
  const File file(path);
  const bool opened = file && fstat(file.descriptor(), &status) == 0;
  const int error = errno;
  LibraryFile found{{status.st_dev, status.st_ino, static_cast<std::uint64_t>(status.st_size),
                     static_cast<std::uint64_t>(status.st_mtime)},
                    final_name(path),
                    {},
                    static_cast<std::uint64_t>(status.st_size)};
  if (!opened && error == ENOENT) {
    found.fault = {CUDALOAD_REASON_DAMAGED_DRIVER, "it is a link to a file that does not exist"};
  } else if (!opened) {
    found.fault = {CUDALOAD_REASON_UNLOADABLE_DRIVER, error_text(error)};
  } else if (!S_ISREG(status.st_mode)) {
    found.fault = {CUDALOAD_REASON_DAMAGED_DRIVER, "it is not a regular file",
                   !S_ISDIR(status.st_mode)};
  } else {
    const auto read = [&file](std::uint64_t offset, void* into, std::size_t bytes) {
      return pread(file.descriptor(), into, bytes, static_cast<off_t>(offset)) ==
             static_cast<ssize_t>(bytes);
    };
    found.fault = check_elf(found.size, read);
  }
  return found;
}

// Constants lie towards the end of a library, so the search runs backwards, a block at a time.
std::string number_after(const std::string& path, std::string_view marker) {
  constexpr std::size_t longest = 32;
  constexpr off_t step = off_t{64} * 1024;
  const File file(path);
  struct stat status {};
  if (!file || fstat(file.descriptor(), &status) != 0) return {};
  std::string block(step + marker.size() + longest, '\0');
  for (off_t start = status.st_size / step * step; start >= 0; start -= step) {
    const ssize_t got = pread(file.descriptor(), block.data(), block.size(), start);
    if (got < 0) break;
    std::string_view rest(block.data(), static_cast<std::size_t>(got));
    while (const void* found = memmem(rest.data(), rest.size(), marker.data(), marker.size())) {
      // The overlap belongs to the next block, where what follows is not cut off.
      if (found >= block.data() + step) break;
      rest.remove_prefix(std::size_t(static_cast<const char*>(found) - rest.data()) +
                         marker.size());
      const auto number = rest.substr(0, std::min(rest.find_first_not_of("0123456789."), longest));
      if (!number.empty()) return std::string(number);
    }
  }
  return {};
}

std::string read_start(const std::string& path, std::size_t limit) {
  const File file(path);
  struct stat status {};
  if (!file || fstat(file.descriptor(), &status) != 0) return {};
  return file.head(std::min(limit, static_cast<std::size_t>(status.st_size)));
}

bool is_folder(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

std::string absolute(const std::string& path) {
  return is_absolute(path) ? path : join(real_path("."), path);
}

void CloseLibrary::operator()(void* handle) const { dlclose(handle); }

// Once a dependency is loaded, its name resolves. Jetson's driver needs libraries beside it, and a
// linked driver inherits the RPATH of its user, which one that is opened does not.
Library open_library(const std::string& path, Fault& fault,
                     const std::vector<std::string>& folders) {
  constexpr int max_nesting = 8;
  if (std::string conflict = static_program_conflict(); !conflict.empty()) {
    fault = {CUDALOAD_REASON_INIT_FAILED, std::move(conflict)};
    return nullptr;
  }
  const Nested nested;
  std::vector<std::string> nearest_first = {folder_of(path)};
  nearest_first.insert(nearest_first.end(), folders.begin(), folders.end());
  std::vector<Library> dependencies;
  for (std::string tried;; tried = fault.detail) {
    errno = 0;
    if (Library library = open_unwatched(path)) {
      fault = {};
      return library;
    }
    fault = last_fault(path);
    const bool is_new = fault.reason == CUDALOAD_REASON_MISSING_DEPENDENCY && fault.detail != tried;
    if (!is_new || nesting > max_nesting) return nullptr;
    dependencies.push_back(open_dependency(fault.detail, nearest_first));
    if (!dependencies.back()) return nullptr;
  }
}

std::vector<Library> open_system_libraries() {
  std::vector<Library> opened;
  const auto c_library = loaded_libraries("libc.so.6");
  if (c_library.empty()) return opened;
  for (const char* name : {"libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1"}) {
    if (loaded_libraries(name).empty())
      opened.push_back(open_by_name(join(folder_of(c_library.front().path), name).c_str()));
  }
  return opened;
}

// A sanitizer replaces dlopen only to watch it.
bool may_be_redirected() {
  const void* own = c_library_function("dlopen");
  const auto first = find_module([](const Module& module) {
    return module.function("dlopen") != nullptr && module.find("__interceptor_dlopen") == nullptr;
  });
  return (first && first->function("dlopen") != own) || has_other_namespaces();
}

Library open_by_name(const char* name) {
  errno = 0;
  Library library(dlopen(name, RTLD_NOW | RTLD_LOCAL));
  if (!library) throw_if_shortage(errno);
  return library;
}

std::string path_of(void* library) {
  const auto module = module_of(library);
  return module && !module->is_program() ? absolute(std::string(module->path())) : "";
}

std::vector<LoadedLibrary> loaded_libraries(std::string_view name) {
  std::vector<LoadedLibrary> found;
  for_each_module([&](const Module& module) {
    if (!module.answers_to(name) || module.find(facade_marker) != nullptr) return;
    found.push_back({std::string(module.path()), module.only_looks_like(name)});
  });
  return found;
}

void clear_library_error() { dlerror(); }

// A virtual environment's interpreter is a link, so the path that it was started by matters.
std::vector<std::string> program_paths() {
  if (getauxval(AT_SECURE) != 0) return {};
  std::vector<std::string> paths = {real_path("/proc/self/exe")};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* executed = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  for (const char* path : {executed, static_cast<const char*>(program_invocation_name)}) {
    if (path != nullptr && std::strchr(path, '/') != nullptr && real_path(path) == paths.back())
      paths.insert(paths.begin(), absolute(path));
  }
  return paths;
}

std::string own_module() {
  const auto own = find_module(&Module::is_own);
  return real_path(own && !own->is_program() ? std::string(own->path()) : "/proc/self/exe");
}

}  // namespace cudaload::platform
