#include "platform/posix/file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "platform/library.hpp"
#include "platform/shortage.hpp"
#include "support/patterns.hpp"

namespace cudaload::platform {

void throw_if_shortage(int error) {
  if (error == EMFILE || error == ENFILE) throw NoDescriptor();
  if (error == ENOMEM) throw std::bad_alloc();
}

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::optional<std::vector<std::string>> list_folder(const std::string& folder,
                                                    std::string_view pattern) {
  const auto close = [](DIR* open) { closedir(open); };
  const std::unique_ptr<DIR, decltype(close)> listing(opendir(folder.c_str()), close);
  if (!listing) {
    throw_if_shortage(errno);
    return std::nullopt;
  }
  std::vector<std::string> names;
  while (const dirent* entry = readdir(listing.get())) {
    const std::string_view name = entry->d_name;
    if (name[0] != '.' && support::matches(pattern, name)) names.emplace_back(name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

File::File(const std::string& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) {
  if (descriptor_ < 0) throw_if_shortage(errno);
}

File::~File() {
  if (!mapped_.empty()) munmap(const_cast<char*>(mapped_.data()), mapped_.size());
  if (descriptor_ >= 0) close(descriptor_);
}

std::string File::head(std::size_t limit) const {
  std::string text(*this ? limit : 0, '\0');
  const ssize_t got = *this ? read(descriptor_, text.data(), limit) : 0;
  text.resize(got > 0 ? static_cast<std::size_t>(got) : 0);
  return text;
}

std::string_view File::map() {
  struct stat status {};
  if (!mapped_.empty() || !*this || fstat(descriptor_, &status) != 0) return mapped_;
  const auto size = static_cast<std::size_t>(status.st_size);
  if (void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor_, 0);
      start != MAP_FAILED) {
    mapped_ = {static_cast<const char*>(start), size};
  } else {
    throw_if_shortage(errno);
  }
  return mapped_;
}

}  // namespace cudaload::platform
