#include "loader/open.hpp"

#include <algorithm>

#include "locate/release.hpp"
#include "locate/search.hpp"
#include "report/search_report.hpp"
#include "support/strings.hpp"
#include "support/values.hpp"

namespace cudaload::loader {
namespace {

using Kind = Request::Kind;
using report::Diagnosis;
using support::version_text;

Diagnosis because_of(const Request& request, Diagnosis cause) {
  cause.message =
      request.source + " is " + support::quoted(request.value) + ", but " + cause.message;
  return cause;
}

Diagnosis conflict(const Request& request, const std::string& loaded_path) {
  const locate::Attempt attempt{{loaded_path, {}, {CUDALOAD_REASON_DRIVER_CONFLICT, {}}}};
  return because_of(request, report::describe_attempt(attempt, {}));
}

Diagnosis open_simulator(const Description& library, const Request& request, Opened& opened) {
  const auto real = locate::search_loaded(library.wanted());
  if (real.library && !real.verdict.simulated)
    return conflict(request, real.attempts.back().file.path);
  if (library.simulator_file == nullptr) {
    return because_of(request,
                      {library.absent_reason, std::string(library.file) + " is not simulated."});
  }
  // It is installed beside libcudaload, which is in ../lib for a program that links statically.
  const std::string folder = platform::folder_of(platform::own_module());
  const std::string prefix = platform::folder_of(folder);
  locate::Wanted wanted{{library.simulator_file,
                         nullptr,
                         {folder},
                         {platform::join(prefix, "lib"), platform::join(prefix, "lib64")}},
                        library.traits};
  wanted.traits.follows_kernel = false;
  opened.found = locate::search(wanted, opened.host);
  opened.found.needs_companions = false;
  if (opened.found.library) return {};
  if (!opened.found.attempts.empty()) {
    return because_of(request, report::explain_attempts(opened.found.attempts, opened.host));
  }
  return because_of(request, {library.absent_reason,
                              std::string(library.simulator_file) + " is not in " + folder +
                                  " or on the library search path. Put it there."});
}

Diagnosis search(const Description& library, const Binding* needed, Opened& opened) {
  locate::Wanted wanted = library.wanted();
  wanted.may_call_hooks = opened.may_call_hooks;
  if (needed != nullptr) {
    // The needed library's folder comes first if it was named, and otherwise after the usual
    // places.
    (*needed->request != '\0' ? wanted.places.first : wanted.places.last)
        .push_back(platform::folder_of(needed->library.path));
  }
  opened.found = locate::search(wanted, opened.host);
  if (opened.found.library) return {};
  if (!opened.found.attempts.empty())
    return report::explain_attempts(opened.found.attempts, opened.host);
  return {library.absent_reason, library.advice(library.file, opened.host)};
}

Diagnosis open_file(const Description& library, const Request& request, const Binding* needed,
                    Opened& opened) {
  if (request.kind == Kind::none) {
    return {library.absent_reason,
            "No driver is loaded, because " + request.source + " is \"none\"."};
  }
  if (request.value.size() > max_value_length) {
    return because_of(request, {CUDALOAD_REASON_BAD_SETTING, "that is too long for a path."});
  }
  if (needed != nullptr && needed->library.simulated) {
    return {library.absent_reason,
            "The simulated driver has no " + std::string(library.file) + "."};
  }
  opened.host = platform::read_host();
  if (request.kind == Kind::simulator) return open_simulator(library, request, opened);
  if (request.kind == Kind::search) return search(library, needed, opened);
  opened.found = locate::open_exactly(request.value, library.wanted(), opened.host);
  if (opened.found.library) return {};
  return because_of(request, report::describe_attempt(opened.found.attempts.back(), opened.host));
}

std::string describe_choice(const Description& library, const Opened& opened) {
  const locate::Verdict& verdict = opened.found.verdict;
  std::string text = (verdict.simulated ? "Using the simulated driver " : "Using ") +
                     opened.found.attempts.back().file.path;
  if (library.interface_name != nullptr) {
    text += std::string(", for ") + library.interface_name + " " + version_text(opened.version);
  }
  if (opened.version != verdict.version) {
    text += std::string(" (") + library.cap_variable + " lowers it from " +
            version_text(verdict.version) + ")";
  }
  return text + (verdict.simulated ? ". It runs nothing on a GPU." : ".");
}

// Once they are loaded, the library finds them under their names.
void load_companions(const Description& library, Opened& opened) {
  if (library.companions == nullptr || !opened.found.needs_companions) return;
  locate::Candidate& file = opened.found.attempts.back().file;
  if (file.release.empty())
    file.release = locate::release_in_file(file.path, library.traits.release_marker);
  for (const std::string& name : library.companions(file.release, opened.host)) {
    auto companion = locate::candidate_at(platform::join(platform::folder_of(file.path), name));
    if (!companion || companion->fault) continue;
    static_cast<void>(platform::open_library(companion->path, companion->fault).release());
  }
}

// For each slot; null for one of another platform.
std::vector<const char*> symbol_names(const catalogs::Catalog& catalog) {
  std::vector<const char*> names(catalog.rows.size());
  for (const catalogs::Slot slot : catalog.exported) names[slot] = catalog.symbol(slot);
  return names;
}

void find_symbols(const Description& library, Opened& opened) {
  const platform::Symbols symbols(opened.found.library.get(), library.file);
  std::vector<const char*> names = symbol_names(library.catalog());
  // A look-up that fails is slow, and most that are newer than the library would.
  for (std::size_t slot = 0; slot < names.size(); ++slot) {
    const bool is_newer = library.catalog().rows[slot].since > opened.found.verdict.version;
    if (is_newer && names[slot] != nullptr && !symbols.may_export(names[slot]))
      names[slot] = nullptr;
  }
  opened.functions = symbols.find(names);
  if (!opened.functions.hooked.empty()) symbols.show_to_hooks();
  if (const std::string hook = symbols.premature_hook(); !hook.empty()) {
    opened.outcome.message += " The hook " + hook + " is passed over: it looked for " +
                              library.file +
                              "'s functions before the program started. Link cudaload's shared "
                              "library, or preload that too, after the hook.";
  }
}

}  // namespace

Opened open(const Description& library, const Request& request, const Binding* needed) {
  Opened opened;
  opened.max_version = read_cap(library.cap_variable, opened.outcome);
  opened.hide = needed != nullptr ? needed->hide : setting("CUDALOAD_HIDE");
  opened.hidden = parse_hidden(opened.hide, library.catalog(), opened.outcome);
  if (!opened.outcome) opened.outcome = open_file(library, request, needed, opened);
  if (opened.outcome) return opened;

  opened.version = opened.found.verdict.version;
  if (opened.max_version != 0) opened.version = std::min(opened.version, opened.max_version);
  opened.outcome.message = describe_choice(library, opened);
  load_companions(library, opened);
  find_symbols(library, opened);
  return opened;
}

void open_for_hooks(const Description& library, const Request& request) {
  if (!platform::is_exported_by_preloaded(symbol_names(library.catalog()))) return;
  Opened opened;
  opened.may_call_hooks = false;
  if (open_file(library, request, nullptr, opened)) return;
  load_companions(library, opened);
  static_cast<void>(opened.found.library.release());
}

Diagnosis find_conflict(const Request& request, const Binding& binding) {
  const layers::Loaded& library = binding.library;
  const bool met =
      request.kind == Kind::search || request.value == binding.request ||
      (request.kind == Kind::simulator && library.simulated) ||
      (request.kind == Kind::path &&
       locate::same_file(locate::exact_path(request.value, binding.owner->description.file),
                         library.path));
  return met ? Diagnosis{} : conflict(request, library.path);
}

}  // namespace cudaload::loader
