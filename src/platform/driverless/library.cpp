// The loader stops at `why_driverless` before it looks at any file, so here no library exists.
#include "platform/library.hpp"

#include "platform/target.hpp"

namespace cudaload::platform {

static_assert(!why_driverless.empty(), "The build has not seen that this platform has glibc");

std::optional<LibraryFile> inspect(const std::string& /*path*/) { return std::nullopt; }
std::string number_after(const std::string& /*path*/, std::string_view /*marker*/) { return {}; }
std::string read_start(const std::string& /*path*/, std::size_t /*limit*/) { return {}; }

std::optional<std::vector<std::string>> list_folder(const std::string& /*folder*/,
                                                    std::string_view /*pattern*/) {
  return std::nullopt;
}

bool is_folder(const std::string& /*path*/) { return false; }
std::string absolute(const std::string& path) { return path; }

void CloseLibrary::operator()(void* /*handle*/) const {}

Library open_library(const std::string& /*path*/, Fault& fault,
                     const std::vector<std::string>& /*folders*/) {
  fault = {CUDALOAD_REASON_UNLOADABLE_DRIVER, std::string(why_driverless)};
  return nullptr;
}

std::vector<Library> open_system_libraries() { return {}; }
bool may_be_redirected() { return false; }
Library open_by_name(const char* /*name*/) { return nullptr; }
std::string path_of(void* /*library*/) { return {}; }
std::vector<LoadedLibrary> loaded_libraries(std::string_view /*name*/) { return {}; }
void clear_library_error() {}
std::vector<std::string> program_paths() { return {}; }
std::string own_module() { return {}; }

}  // namespace cudaload::platform
