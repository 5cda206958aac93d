#include "locate/candidates.hpp"

#include <utility>

#include "locate/release.hpp"
#include "support/contains.hpp"

namespace cudaload::locate {
using support::contains;

std::optional<Candidate> candidate_at(const std::string& path) {
  auto file = platform::inspect(path);
  if (!file) return std::nullopt;
  return Candidate{path, release_in_name(file->real_path), std::move(file->fault), file->identity};
}

bool same_file(const std::string& a, const std::string& b) {
  const auto first = platform::inspect(a);
  const auto second = platform::inspect(b);
  return a == b || (first && second && first->identity == second->identity);
}

// The dynamic linker's own order comes first. It passes over the run paths of other modules, and
// knows nothing of the library's homes.
Candidates::Candidates(const platform::Host& host, Places places)
    : host_(host), places_(std::move(places)) {
  for (const std::vector<Place>& part : {in(places_.first, Kind::folder),
                                         in(host.program_folders, Kind::linker_folder),
                                         {{Kind::cache, {}, true}},
                                         in(host.system_folders, Kind::linker_folder),
                                         in(host.other_folders, Kind::linker_folder),
                                         in(places_.last, Kind::folder),
                                         {{Kind::homes, {}, false}}}) {
    ahead_.insert(ahead_.end(), part.begin(), part.end());
  }
}

std::vector<Candidates::Place> Candidates::in(const platform::Folders& folders, Kind kind) const {
  std::vector<Place> places;
  for (const std::string& folder : folders) {
    places.push_back({kind, folder, contains(host_.common_folders, folder)});
  }
  return places;
}

// The deepest come first, and the folder itself last.
void Candidates::add_subfolders(const Place& folder, std::size_t from,
                                std::vector<Place>& files) const {
  const platform::Folders& names = host_.subfolders.legacy;
  for (std::size_t i = from; i < names.size(); ++i) {
    const Place inner{Kind::folder, platform::join(folder.path, names[i]), folder.on_common_path};
    if (platform::is_folder(inner.path)) add_subfolders(inner, i + 1, files);
  }
  files.push_back({Kind::folder, folder.path, folder.on_common_path});
}

std::vector<Candidates::Place> Candidates::expand(const Place& place) const {
  std::vector<Place> parts;
  if (place.kind == Kind::folder) {
    parts.push_back({Kind::file, platform::join(place.path, places_.name), place.on_common_path});
  } else if (place.kind == Kind::linker_folder) {
    const std::string levels = platform::join(place.path, "glibc-hwcaps");
    if (!host_.subfolders.levels.empty() && platform::is_folder(levels)) {
      for (const std::string& level : host_.subfolders.levels) {
        parts.push_back({Kind::folder, platform::join(levels, level), place.on_common_path});
      }
    }
    add_subfolders(place, 0, parts);
  } else if (place.kind == Kind::cache) {
    for (std::string& path : platform::cached_libraries(host_, places_.name)) {
      parts.push_back({Kind::file, std::move(path), true});
    }
  } else if (places_.homes != nullptr) {
    parts = in(places_.homes(host_), Kind::folder);
  }
  return parts;
}

bool Candidates::has_more() {
  while (!peeked_ && !ahead_.empty()) {
    const Place place = std::move(ahead_.front());
    ahead_.erase(ahead_.begin());
    if (place.kind != Kind::file) {
      const std::vector<Place> parts = expand(place);
      ahead_.insert(ahead_.begin(), parts.begin(), parts.end());
    } else if (auto file = candidate_at(place.path); file && !contains(seen_, file->identity)) {
      seen_.push_back(file->identity);
      file->on_common_path = place.on_common_path;
      peeked_ = std::move(file);
    }
  }
  return peeked_.has_value();
}

std::optional<Candidate> Candidates::next() {
  return has_more() ? std::exchange(peeked_, std::nullopt) : std::nullopt;
}

// A newer library may be a forward-compatibility package, and one with no release a replacement
// driver or a hook. Under WSL2 only Windows' own copy works, and it has no release in its name.
bool is_outdated(const Candidate& candidate, const platform::Host& host) {
  if (!host.wsl_folder.empty()) return !candidate.release.empty();
  return compare_releases(candidate.release, host.kernel_release) < 0;
}

std::string file_matching_kernel(const platform::Host& host, Places places) {
  if (host.kernel_release.empty()) return {};
  // After an upgrade the right file may be there with the link still pointing at the old one.
  const std::string name = places.name;
  const std::string versioned = name.substr(0, name.rfind('.') + 1) + host.kernel_release;
  for (const std::string& file : {name, versioned}) {
    places.name = file;
    Candidates candidates(host, places);
    while (const auto candidate = candidates.next()) {
      if (!candidate->fault && candidate->release == host.kernel_release) return candidate->path;
    }
  }
  return {};
}

}  // namespace cudaload::locate
