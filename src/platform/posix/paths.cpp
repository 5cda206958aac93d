#include "platform/library.hpp"
#include "support/strings.hpp"

namespace cudaload::platform {

bool is_absolute(std::string_view path) { return support::starts_with(path, "/"); }

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

std::string join(const std::string& folder, std::string_view name) {
  std::string path = folder;
  if (path.empty() || path.back() != '/') path += '/';
  return path += name;
}

}  // namespace cudaload::platform
