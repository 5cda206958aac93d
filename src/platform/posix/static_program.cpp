#include "platform/posix/static_program.hpp"

#include <gnu/libc-version.h>

#include <algorithm>

#include "platform/host.hpp"
#include "platform/library.hpp"
#include "platform/posix/module.hpp"
#include "support/strings.hpp"

namespace cudaload::platform {
namespace {

std::string shared_c_library() {
  constexpr const char* name = "libc.so.6";
  const Host host = read_host();
  std::vector<std::string> paths;
  for (const std::string& folder : host.program_folders) paths.push_back(join(folder, name));
  for (std::string& path : cached_libraries(host, name)) paths.push_back(std::move(path));
  for (const std::string& folder : host.system_folders) paths.push_back(join(folder, name));
  const auto sound = std::find_if(paths.begin(), paths.end(), [](const std::string& path) {
    const auto file = inspect(path);
    return file && !file->fault;
  });
  return sound != paths.end() ? *sound : "";
}

}  // namespace

bool is_static_program() {
  const auto asks_for_linker = [](const auto& segment) { return segment.p_type == PT_INTERP; };
  const auto program = find_module(&Module::is_program);
  return program &&
         std::none_of(program->segments().begin(), program->segments().end(), asks_for_linker);
}

// The first library that it opens brings in the shared C library, which shares private structures
// with the copy in the program.
std::string static_program_conflict() {
  if (!is_static_program()) return {};
  const std::string own = gnu_get_libc_version();
  const std::string shared = number_after(shared_c_library(), " release version ");
  if (shared.empty() || support::starts_with(shared + ".", own + ".")) return {};
  return "this program is linked with -static to glibc " + own +
         ", and would crash in opening a library beside the system's glibc " + shared +
         (shared.back() == '.' ? "" : ".") + " Link the C library dynamically";
}

}  // namespace cudaload::platform
