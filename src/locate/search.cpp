#include "locate/search.hpp"

#include <algorithm>

#include "support/contains.hpp"

namespace cudaload::locate {
namespace {

// Records the attempt, and keeps the library open only if it is usable.
bool try_file(Attempt attempt, Vet vet, Found& found) {
  platform::Fault& fault = attempt.file.fault;
  // A release of NVIDIA's is trusted to find its imports, as it is when a program links it.
  const auto imports =
      attempt.file.release.empty() ? platform::Imports::now : platform::Imports::on_use;
  platform::Library library =
      fault ? nullptr : platform::open_library(attempt.file.path, fault, imports);
  if (library && platform::find_function(library.get(), "cudaload_init") != nullptr) {
    fault = {CUDALOAD_REASON_NOT_A_DRIVER, "it is cudaload itself"};
  } else if (library) {
    found.verdict = vet(library.get());
    fault = found.verdict.fault;
  }
  if (!fault) found.library = std::move(library);
  found.attempts.push_back(std::move(attempt));
  return found.library != nullptr;
}

}  // namespace

Found search_loaded(const Wanted& wanted) {
  Found found;
  for (const std::string& path : wanted.loaded) {
    // It is mapped already, so it works even if an upgrade has since replaced or removed its file.
    Candidate file = candidate_at(path).value_or(Candidate{path, {}, {}});
    file.fault = {};
    if (try_file({std::move(file), true}, wanted.vet, found)) break;
  }
  return found;
}

Found search(const Wanted& wanted, const platform::Host& host) {
  Found found = search_loaded(wanted);
  if (found.library) return found;

  std::vector<Candidate> outdated;
  Candidates candidates(host, wanted.name);
  while (auto candidate = candidates.next()) {
    if (support::contains(wanted.loaded, candidate->path)) continue;
    if (!candidate->fault && is_outdated(*candidate, host)) {
      outdated.push_back(*candidate);
      candidate->fault.reason = CUDALOAD_REASON_VERSION_MISMATCH;
      found.attempts.push_back({std::move(*candidate)});
    } else if (try_file({*candidate}, wanted.vet, found)) {
      // The outdated driver's compilers would be found before this one's.
      found.needs_companions = !candidate->on_common_path || !outdated.empty();
      return found;
    }
  }
  for (const Candidate& candidate : outdated) {
    auto& attempts = found.attempts;
    attempts.erase(std::find_if(attempts.begin(), attempts.end(), [&](const Attempt& attempt) {
      return attempt.file.path == candidate.path;
    }));
    if (try_file({candidate}, wanted.vet, found)) break;
  }
  return found;
}

std::string exact_path(const std::string& path, const std::string& name) {
  const std::string absolute = platform::absolute(path);
  return platform::is_folder(absolute) ? platform::join(absolute, name) : absolute;
}

Found open_exactly(const std::string& path, const Wanted& wanted, const platform::Host& host) {
  const std::string file = exact_path(path, wanted.name);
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
  if (try_file({candidate_at(file).value_or(absent)}, wanted.vet, found)) {
    found.needs_companions = !support::contains(host.common_folders, platform::folder_of(file));
  }
  return found;
}

}  // namespace cudaload::locate
