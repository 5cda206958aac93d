#include "locate/candidates.hpp"

#include <algorithm>
#include <utility>

#include "locate/release.hpp"
#include "support/contains.hpp"
#include "support/patterns.hpp"

namespace cudaload::locate {
using support::contains;

std::optional<Candidate> candidate_at(const std::string& path) {
  auto file = platform::inspect(path);
  if (!file) return std::nullopt;
  return Candidate{
      path,      release_in_name(file->real_path), std::move(file->fault), file->identity, false,
      file->size};
}

bool is_small_and_has(const Candidate& file, std::initializer_list<std::string_view> texts) {
  constexpr std::size_t largest = std::size_t{1} << 20U;
  if (file.fault || file.size > largest) return false;
  const std::string bytes = platform::read_start(file.path, largest);
  return std::any_of(texts.begin(), texts.end(),
                     [&](std::string_view text) { return bytes.find(text) != std::string::npos; });
}

bool same_file(const std::string& a, const std::string& b) {
  const auto first = platform::inspect(a);
  const auto second = platform::inspect(b);
  return a == b || (first && second && first->identity == second->identity);
}

platform::Host without_working_folder(platform::Host host) {
  for (platform::Folders* folders : {&host.program_folders, &host.other_folders}) {
    const auto is_relative = [&](const std::string& folder) {
      return contains(host.working_folders, folder);
    };
    folders->erase(std::remove_if(folders->begin(), folders->end(), is_relative), folders->end());
  }
  return host;
}

// From last to first. The dynamic linker knows nothing of the library's homes, and passes over the
// run paths of other modules.
Candidates::Candidates(const platform::Host& host, Places places)
    : host_(host), places_(std::move(places)) {
  ahead_.push_back({Kind::homes, {}, false});
  put_first(places_.last, Kind::folder);
  put_first(host.other_folders, Kind::linker_folder);
  put_first(host.system_folders, Kind::linker_folder);
  ahead_.push_back({Kind::cache, {}, true});
  put_first(host.program_folders, Kind::linker_folder);
  put_first(places_.first, Kind::folder);
}

Candidates::Candidates(const platform::Host& host, std::string name, const std::string& folder)
    : host_(host), places_{std::move(name)} {
  put_first({folder}, Kind::folder);
}

void Candidates::put_first(const platform::Folders& folders, Kind kind) {
  for (auto folder = folders.rbegin(); folder != folders.rend(); ++folder) {
    ahead_.push_back({kind, *folder, contains(host_.common_folders, *folder)});
  }
}

void Candidates::put_files_of(const std::string& folder, bool common) {
  std::vector<std::string> names = {places_.name};
  if (support::is_pattern(places_.name)) {
    names = platform::list_folder(folder, places_.name).value_or(std::vector<std::string>());
    support::sort_newest_first(names);
  }
  for (auto name = names.rbegin(); name != names.rend(); ++name)
    ahead_.push_back({Kind::file, platform::join(folder, *name), common});
}

// The deepest come first, and the folder itself last.
void Candidates::put_with_subfolders(const std::string& folder, bool common, std::size_t from) {
  put_files_of(folder, common);
  const platform::Folders& names = host_.subfolders.legacy;
  for (std::size_t i = names.size(); i > from; --i) {
    const std::string inner = platform::join(folder, names[i - 1]);
    if (platform::is_folder(inner)) put_with_subfolders(inner, common, i);
  }
}

void Candidates::expand(const Place& place) {
  if (place.kind == Kind::folder) {
    put_files_of(place.path, place.on_common_path);
  } else if (place.kind == Kind::linker_folder) {
    put_with_subfolders(place.path, place.on_common_path, 0);
    const platform::Folders& levels = host_.subfolders.levels;
    const std::string parent = platform::join(place.path, "glibc-hwcaps");
    if (levels.empty() || !platform::is_folder(parent)) return;
    for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
      ahead_.push_back({Kind::folder, platform::join(parent, *level), place.on_common_path});
    }
  } else if (place.kind == Kind::cache) {
    const auto paths = platform::cached_libraries(host_, places_.name);
    for (auto path = paths.rbegin(); path != paths.rend(); ++path)
      ahead_.push_back({Kind::file, *path, true});
  } else if (places_.homes != nullptr) {
    put_first(places_.homes(host_), Kind::folder);
  }
}

bool Candidates::has_more() {
  while (!peeked_ && !ahead_.empty()) {
    const Place place = std::move(ahead_.back());
    ahead_.pop_back();
    if (place.kind != Kind::file) {
      expand(place);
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
bool is_outdated(const Candidate& candidate, const platform::Host& host, Kernel kernel) {
  if (kernel == Kernel::any) return false;
  if (!host.wsl_folder.empty()) return !candidate.release.empty();
  const int order = compare_releases(candidate.release, host.kernel_release);
  return kernel == Kernel::same ? order != 0 : order < 0;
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
