#include "locate/attempt.hpp"

#include <algorithm>

#include "support/patterns.hpp"

namespace cudaload::locate {
namespace {

Verdict not_the_library(std::string why) {
  return {{CUDALOAD_REASON_NOT_A_DRIVER, std::move(why)}};
}

// It goes past any hook, which is to see the program's calls and no others.
Verdict judge(void* library, const Wanted& wanted) {
  const Traits& traits = wanted.traits;
  const platform::Symbols symbols(library, wanted.places.name.c_str());
  if (symbols.is_cudaload()) return not_the_library("it is cudaload itself");
  for (const catalogs::Slot slot : traits.vital) {
    const char* symbol = traits.catalog->symbol(slot);
    if (symbols.own(symbol) == nullptr) {
      return not_the_library(std::string("it does not export ") + symbol);
    }
  }
  if (traits.vet == nullptr) return {};
  if (traits.has_stand_in) platform::keep_own_calls_inside(library);
  return traits.vet({*traits.catalog, [&](const char* symbol) { return symbols.own(symbol); }});
}

bool is_printing_stub(const Candidate& file) {
  return is_small_and_has(file, {"using the stub version of", "is a stub library that is"});
}

// Beside the library, beside what it links to, or where its bare name leads.
std::string find_essential(const std::string& name, const Candidate& file,
                           const platform::Host& host) {
  Places places{name, nullptr, {platform::folder_of(file.path)}};
  if (const auto real = platform::inspect(file.path))
    places.first.push_back(platform::folder_of(real->real_path));
  Candidates candidates(host, std::move(places));
  while (const auto candidate = candidates.next()) {
    if (!candidate->fault) return candidate->path;
  }
  const auto loaded = platform::loaded_libraries(name);
  return loaded.empty() ? "" : loaded.front().path;
}

}  // namespace

Attempt attempt_on_loaded(const std::string& path) {
  Candidate file = candidate_at(path).value_or(Candidate{path, {}, {}});
  file.fault = {};
  return {std::move(file), true};
}

bool try_library(platform::Library library, Attempt attempt, const Wanted& wanted, Found& found) {
  if (library) {
    found.verdict = judge(library.get(), wanted);
    attempt.file.fault = found.verdict.fault;
    if (attempt.file.release.empty()) attempt.file.release = found.verdict.release;
  }
  attempt.package = wanted.traits.package;
  if (!attempt.file.fault) found.library = std::move(library);
  found.attempts.push_back(std::move(attempt));
  return found.library != nullptr;
}

bool try_file(Attempt attempt, const Wanted& wanted, const platform::Host& host, Found& found) {
  Candidate& file = attempt.file;
  if (wanted.traits.stubs_print && is_printing_stub(file)) file.fault = stub_verdict().fault;
  platform::Library library =
      file.fault ? nullptr : platform::open_library(file.path, file.fault, host.program_folders);
  // A hook or an auditor may have answered with another file.
  const std::string opened = library ? platform::path_of(library.get()) : "";
  if (!opened.empty() && opened != file.path && !same_file(opened, file.path)) {
    file = candidate_at(opened).value_or(file);
  }
  if (!try_library(std::move(library), std::move(attempt), wanted, found)) return false;
  if (wanted.traits.essential == nullptr) return true;

  const Candidate& opened_file = found.attempts.back().file;
  const std::string name =
      wanted.traits.essential(found.verdict.version, support::last_part(opened_file.path));
  found.essential = find_essential(name, opened_file, host);
  if (found.essential.empty()) reject({CUDALOAD_REASON_MISSING_DEPENDENCY, name}, found);
  return found.library != nullptr;
}

void reject(platform::Fault fault, Found& found) {
  found.attempts.back().file.fault = std::move(fault);
  found.library.reset();
}

bool was_tried(const Candidate& candidate, const Found& found) {
  return std::any_of(found.attempts.begin(), found.attempts.end(),
                     [&](const Attempt& attempt) { return attempt.file.path == candidate.path; });
}

bool try_stub_under_hooks(Attempt stub, const Wanted& wanted, Found& found) {
  const Traits& traits = wanted.traits;
  std::vector<const char*> vital;
  for (const catalogs::Slot slot : traits.vital) vital.push_back(traits.catalog->symbol(slot));
  if (!wanted.may_call_hooks || traits.stubs_print || !platform::is_exported_by_preloaded(vital))
    return false;

  platform::Fault fault;
  platform::Library library = platform::open_library(stub.file.path, fault);
  if (!library) return false;
  const platform::Symbols symbols(library.get(), wanted.places.name.c_str());
  const auto hook_of = [&](const char* symbol) {
    const auto hooked = symbols.find({&symbol, 1}).hooked;
    return hooked.empty() ? nullptr : hooked.front().hook;
  };
  if (!std::all_of(vital.begin(), vital.end(), hook_of)) return false;

  symbols.show_to_hooks();
  const Verdict verdict = traits.vet({*traits.catalog, hook_of});
  if (verdict.fault) {
    // The hooks only pass calls on, and may have noted where to.
    static_cast<void>(library.release());
    return false;
  }
  stub.file.fault = {};
  found.attempts.push_back(std::move(stub));
  found.verdict = verdict;
  found.library = std::move(library);
  return true;
}

}  // namespace cudaload::locate
