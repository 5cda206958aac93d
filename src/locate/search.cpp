#include "locate/search.hpp"

#include <algorithm>
#include <utility>

#include "locate/release.hpp"
#include "support/contains.hpp"

namespace cudaload::locate {
namespace {

bool try_loaded(bool possible_hooks, const Wanted& wanted, Found& found) {
  for (const auto& [path, may_be_hook] : platform::loaded_libraries(wanted.places.name)) {
    if (may_be_hook != possible_hooks) continue;
    if (try_file(attempt_on_loaded(path), wanted, {}, found)) return true;
  }
  return false;
}

// The files that the dynamic linker would come to for the bare name if nothing redirected it: one
// for each module that it may take for the caller. Nothing if a file on the way would crash it.
std::optional<std::vector<FileIdentity>> linkers_own_choices(const Wanted& wanted,
                                                             platform::Host host) {
  host.other_folders.clear();
  std::vector<FileIdentity> choices;
  for (platform::Folders& folders : platform::openers_folders()) {
    host.program_folders = std::move(folders);
    Candidates candidates(host, {wanted.places.name});
    while (const auto candidate = candidates.next()) {
      if (candidate->fault.is_harmful) return std::nullopt;
      if (candidate->fault) continue;
      choices.push_back(candidate->identity);
      break;
    }
  }
  return choices;
}

// Only asking for the bare name shows whether a hook or an auditor redirects it. A file that comes
// back in the ordinary way is left in `unredirected`, so that trying it does not load it again.
bool try_redirection(const Wanted& wanted, const platform::Host& host, Found& found,
                     platform::Library& unredirected) {
  if (!wanted.places.first.empty() || !platform::may_be_redirected()) return false;
  const auto ordinary = linkers_own_choices(wanted, host);
  platform::Library library =
      ordinary ? platform::open_by_name(wanted.places.name.c_str()) : nullptr;
  if (!library) return false;
  const Candidate file = candidate_at(platform::path_of(library.get()))
                             .value_or(Candidate{wanted.places.name, {}, {}});
  if (support::contains(*ordinary, file.identity) || was_tried(file, found)) {
    unredirected = std::move(library);
    return false;
  }
  return try_library(std::move(library), {file}, wanted, found);
}

// Tries each sound file of a fitting release, and returns those that were passed over for theirs.
std::vector<Candidate> try_candidates(const Wanted& wanted, const platform::Host& host,
                                      Found& found) {
  const bool release_matters = wanted.traits.kernel != Kernel::any &&
                               (!host.kernel_release.empty() || !host.wsl_folder.empty());
  std::vector<Candidate> outdated;
  Candidates candidates(host, wanted.places);
  while (auto candidate = candidates.next()) {
    if (was_tried(*candidate, found)) continue;
    const bool judged = !candidate->fault && release_matters;
    // Reading through the file takes a while, and the last one is tried whatever its release.
    if (judged && candidate->release.empty() && candidates.has_more()) {
      candidate->release = release_in_file(candidate->path, wanted.traits.release_marker);
    }
    if (judged && is_outdated(*candidate, host, wanted.traits.kernel)) {
      outdated.push_back(*candidate);
      candidate->fault.reason = CUDALOAD_REASON_VERSION_MISMATCH;
      found.attempts.push_back({std::move(*candidate)});
    } else if (try_file({*candidate}, wanted, host, found)) {
      // A library may tell its release only now that it is open.
      const Candidate& opened = found.attempts.back().file;
      if (judged && candidate->release.empty() && host.wsl_folder.empty() &&
          is_outdated(opened, host, wanted.traits.kernel)) {
        outdated.push_back(opened);
        reject({CUDALOAD_REASON_VERSION_MISMATCH, {}}, found);
        continue;
      }
      // The outdated driver's compilers would be found before this one's.
      found.needs_companions = !candidate->on_common_path || !outdated.empty();
      break;
    }
  }
  return outdated;
}

void forget_attempt(const std::string& path, Found& found) {
  auto& attempts = found.attempts;
  attempts.erase(std::find_if(attempts.begin(), attempts.end(),
                              [&](const Attempt& attempt) { return attempt.file.path == path; }));
}

void try_last_resorts(const std::vector<Candidate>& outdated, const Wanted& wanted,
                      const platform::Host& host, Found& found) {
  for (const Candidate& candidate : outdated) {
    forget_attempt(candidate.path, found);
    if (try_file({candidate}, wanted, host, found)) {
      found.needs_companions = !candidate.on_common_path;
      return;
    }
  }
  const auto stub = std::find_if(
      found.attempts.begin(), found.attempts.end(),
      [](const auto& each) { return each.file.fault.reason == CUDALOAD_REASON_STUB_DRIVER; });
  if (stub == found.attempts.end()) {
    if (wanted.may_call_hooks) try_loaded(true, wanted, found);
  } else if (const std::string path = stub->file.path; try_stub_under_hooks(*stub, wanted, found)) {
    forget_attempt(path, found);
  }
}

}  // namespace

Found search_loaded(const Wanted& wanted) {
  Found found;
  try_loaded(false, wanted, found);
  return found;
}

Found search(const Wanted& wanted, const platform::Host& host) {
  Found found = search_loaded(wanted);
  platform::Library unredirected;
  if (found.library || try_redirection(wanted, host, found, unredirected)) return found;
  const std::vector<Candidate> outdated = try_candidates(wanted, host, found);
  if (!found.library) try_last_resorts(outdated, wanted, host, found);
  return found;
}

std::string exact_path(const std::string& path, const std::string& name) {
  const std::string absolute = platform::absolute(path);
  return platform::is_folder(absolute) ? platform::join(absolute, name) : absolute;
}

Found open_exactly(const std::string& path, const Wanted& wanted, const platform::Host& host) {
  const std::string file = exact_path(path, wanted.places.name);
  Found found = search_loaded(wanted);
  if (found.library) {
    Candidate& present = found.attempts.back().file;
    if (!same_file(present.path, file)) {
      present.fault = {CUDALOAD_REASON_DRIVER_CONFLICT, {}};
      found.library.reset();
    }
    return found;
  }
  const Candidate absent{file, {}, {CUDALOAD_REASON_NO_DRIVER, {}}};
  if (try_file({candidate_at(file).value_or(absent)}, wanted, host, found)) {
    found.needs_companions = !support::contains(host.common_folders, platform::folder_of(file));
  }
  return found;
}

}  // namespace cudaload::locate
