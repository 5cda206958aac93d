#include "locate/candidates.hpp"

#include "locate/release.hpp"
#include "support/contains.hpp"

namespace cudaload::locate {
namespace {

using support::contains;

Candidate describe(const std::string& path, platform::LibraryFile file) {
  return {path, release_in_name(file.real_path), std::move(file.fault)};
}

}  // namespace

std::optional<Candidate> candidate_at(const std::string& path) {
  auto file = platform::inspect(path);
  if (!file) return std::nullopt;
  return describe(path, std::move(*file));
}

bool same_file(const std::string& a, const std::string& b) {
  const auto first = platform::inspect(a);
  const auto second = platform::inspect(b);
  return a == b || (first && second && first->identity == second->identity);
}

Candidates::Candidates(const platform::Host& host, std::string name)
    : host_(host), name_(std::move(name)) {
  add(host.program_folders);
  if (!host.wsl_folder.empty()) add({host.wsl_folder});
}

void Candidates::add(const std::vector<std::string>& folders) {
  for (const std::string& folder : folders) {
    places_.push_back({platform::join(folder, name_), contains(host_.common_folders, folder)});
  }
}

void Candidates::add_the_rest() {
  for (std::string& path : platform::cached_libraries(host_, name_)) {
    places_.push_back({std::move(path), true});
  }
  add(host_.system_folders);
  add(host_.vendor_folders);
  complete_ = true;
}

std::optional<Candidate> Candidates::next() {
  while (true) {
    if (position_ == places_.size() && !complete_) add_the_rest();
    if (position_ == places_.size()) return std::nullopt;
    const Place& place = places_[position_++];
    auto file = platform::inspect(place.path);
    if (!file || contains(seen_, file->identity)) continue;
    seen_.push_back(file->identity);
    Candidate candidate = describe(place.path, std::move(*file));
    candidate.on_common_path = place.on_common_path;
    return candidate;
  }
}

// A newer library may be a forward-compatibility package, and one with no release a replacement
// driver or a hook. Under WSL2 only Windows' own copy works, and it has no release in its name.
bool is_outdated(const Candidate& candidate, const platform::Host& host) {
  if (!host.wsl_folder.empty()) return !candidate.release.empty();
  return compare_releases(candidate.release, host.kernel_release) < 0;
}

std::string file_matching_kernel(const platform::Host& host, const std::string& name) {
  if (host.kernel_release.empty()) return {};
  // After an upgrade the right file may be there with the link still pointing at the old one.
  const std::string versioned = name.substr(0, name.rfind('.') + 1) + host.kernel_release;
  for (const std::string& file : {name, versioned}) {
    Candidates candidates(host, file);
    while (const auto candidate = candidates.next()) {
      if (!candidate->fault && candidate->release == host.kernel_release) return candidate->path;
    }
  }
  return {};
}

}  // namespace cudaload::locate
