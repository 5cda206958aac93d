#include "loader/open.hpp"

#include <algorithm>

#include "loader/followed.hpp"
#include "loader/load.hpp"
#include "loader/publish.hpp"
#include "locate/choose.hpp"
#include "locate/release.hpp"
#include "locate/search.hpp"
#include "report/search_report.hpp"
#include "support/patterns.hpp"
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

int capped(int version, int cap) { return cap != 0 ? std::min(version, cap) : version; }

Diagnosis conflict(const Request& request, const std::string& loaded_path) {
  const locate::Attempt attempt{{loaded_path, {}, {CUDALOAD_REASON_DRIVER_CONFLICT, {}}}};
  return because_of(request, report::describe_attempt(attempt, {}));
}

Diagnosis open_simulator(const Description& library, const Request& request, Opened& opened) {
  if (library.simulator_file == nullptr) {
    return because_of(
        request, {library.absent_reason, support::readable(library.file) + " is not simulated."});
  }
  // It is installed beside libcudaload, which is in ../lib for a program that links statically.
  const std::string folder = platform::folder_of(platform::own_module());
  const std::string prefix = platform::folder_of(folder);
  locate::Wanted wanted{{library.simulator_file,
                         nullptr,
                         {folder},
                         {platform::join(prefix, "lib"), platform::join(prefix, "lib64")}},
                        library.traits};
  wanted.traits.kernel = locate::Kernel::any;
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

Diagnosis outcome_of_search(const Description& library, const Opened& opened) {
  if (opened.found.library) return {};
  if (!opened.found.attempts.empty())
    return report::explain_attempts(opened.found.attempts, opened.host);
  return {library.absent_reason, library.advice(library.file, opened.host)};
}

// The driver's folder comes first if it was named, and otherwise after the usual places.
Diagnosis search(const Description& library, const Followed& driver, Opened& opened) {
  locate::Wanted wanted = library.wanted();
  wanted.may_call_hooks = opened.may_call_hooks;
  if (!driver.path.empty())
    (driver.named ? wanted.places.first : wanted.places.last)
        .push_back(platform::folder_of(driver.path));
  opened.found = locate::search(wanted, opened.host);
  return outcome_of_search(library, opened);
}

// A driver that is opened only to be asked is closed again, so the program can still choose one.
int version_of(const Library& driver) {
  const Binding* binding = driver.binding;
  if (binding != nullptr && (binding->loaded() || binding->declined))
    return binding->library.version;
  Opened opened;
  opened.may_call_hooks = false;
  const int cap = read_cap(driver.description.cap_variable, opened.outcome);
  if (open_file(driver.description, environment_request(driver.description), nullptr, opened))
    return 0;
  return capped(opened.found.verdict.version, cap);
}

Diagnosis choose_release(const Description& library, const Request& request, Opened& opened) {
  locate::Choice choice{
      library.judge, library.title, {request.program_version, request.minimum_version}};
  if (opened.followed != nullptr) choice.needs.driver = opened.followed->library.version;
  if (library.version_of_inputs != nullptr)
    choice.needs.program = std::max(choice.needs.program, library.version_of_inputs());
  choice.driver_version = [&library] { return version_of(*library.follows); };
  if (request.kind == Kind::search) {
    opened.found = locate::choose(library.wanted(), opened.host, choice);
    return outcome_of_search(library, opened);
  }
  opened.found = locate::choose_at(request.value, library.wanted(), opened.host, choice);
  return opened.found.library ? Diagnosis{}
                              : because_of(request, outcome_of_search(library, opened));
}

Diagnosis declined(const Description& library, const std::string& source) {
  return {library.absent_reason,
          std::string("No ") + library.title + " is loaded, because " + source + " is \"none\"."};
}

// The simulator's file has to be the driver's own, so that the two have the same devices.
Diagnosis simulate_with(const Followed& driver, const Description& library, Opened& opened) {
  const Request request{Kind::simulator, "sim", driver.source};
  const auto file = driver.path.empty() ? std::nullopt : locate::candidate_at(driver.path);
  if (!file) return open_simulator(library, request, opened);
  locate::try_file({*file}, library.wanted(), opened.host, opened.found);
  return outcome_of_search(library, opened);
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

Diagnosis open_file(const Description& library, const Request& request, const Binding* needed,
                    Opened& opened) {
  if (request.kind == Kind::none) return declined(library, request.source);
  if (request.value.size() > max_value_length) {
    return because_of(request, {CUDALOAD_REASON_BAD_SETTING, "that is too long for a path."});
  }
  if (needed != nullptr && needed->library.simulated) {
    return {library.absent_reason,
            "The simulated driver has no " + std::string(library.file) + "."};
  }
  opened.host = platform::read_host();
  if (request.kind == Kind::simulator) {
    const auto real =
        library.follows == nullptr ? locate::search_loaded(library.wanted()) : locate::Found();
    if (real.library && !real.verdict.simulated)
      return conflict(request, real.attempts.back().file.path);
    return open_simulator(library, request, opened);
  }
  if (library.judge != nullptr) return choose_release(library, request, opened);

  const Library* const basis = library.needs != nullptr ? library.needs : library.follows;
  const Followed driver = basis != nullptr ? follow(*basis, opened.host) : Followed();
  if (driver.simulated) return simulate_with(driver, library, opened);
  if (request.kind == Kind::search) {
    return driver.declined ? declined(library, driver.source) : search(library, driver, opened);
  }
  opened.found = locate::open_exactly(request.value, library.wanted(), opened.host);
  if (opened.found.library) return {};
  return because_of(request, report::describe_attempt(opened.found.attempts.back(), opened.host));
}

std::string describe_choice(const Description& library, const Opened& opened) {
  const locate::Verdict& verdict = opened.found.verdict;
  const locate::Candidate& file = opened.found.attempts.back().file;
  std::string text = (verdict.simulated ? "Using the simulated driver " : "Using ") + file.path;
  if (library.interface_name != nullptr) {
    text += std::string(", for ") + library.interface_name + " " + version_text(opened.version);
  }
  if (opened.version != verdict.version) {
    text += std::string(" (") + library.cap_variable + " lowers it from " +
            version_text(verdict.version) + ")";
  }
  if (library.traits.kernel == locate::Kernel::same &&
      locate::compare_releases(file.release, opened.host.kernel_release) != 0) {
    text += ", which is release " + file.release + " while the kernel module is " +
            opened.host.kernel_release;
  }
  return text + (verdict.simulated ? ". It runs nothing on a GPU." : ".") + opened.found.remark;
}

void load_companions(const Description& library, Opened& opened) {
  const auto load = [](const std::string& path) {
    auto companion = locate::candidate_at(path);
    if (companion && !companion->fault)
      static_cast<void>(platform::open_library(companion->path, companion->fault).release());
  };
  if (!opened.found.essential.empty()) load(opened.found.essential);
  if (library.companions == nullptr || !opened.found.needs_companions) return;
  locate::Candidate& file = opened.found.attempts.back().file;
  if (file.release.empty())
    file.release = locate::release_in_file(file.path, library.traits.release_marker);
  for (const std::string& name : library.companions(file.release, opened.host))
    load(platform::join(platform::folder_of(file.path), name));
}

Opened open(const Description& library, const Request& request, const Binding* needed) {
  Opened opened;
  opened.followed = loaded_binding(library.follows);
  opened.max_version = read_cap(library.cap_variable, opened.outcome);
  opened.hide = needed != nullptr ? needed->hide : setting("CUDALOAD_HIDE");
  opened.hidden = parse_hidden(opened.hide, library.catalog(), opened.outcome);
  if (!opened.outcome) opened.outcome = open_file(library, request, needed, opened);
  if (opened.outcome) return opened;
  if (const Binding* real = real_follower(); real != nullptr && opened.found.verdict.simulated) {
    opened.found = {};
    opened.outcome = {
        CUDALOAD_REASON_DRIVER_CONFLICT,
        std::string("The driver cannot be simulated, because ") + real->library.path +
            " is in use and reports real GPUs. Choose the driver before the first call to " +
            real->owner->description.title + "."};
    return opened;
  }

  opened.version = capped(opened.found.verdict.version, opened.max_version);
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
  const bool is_in_folder =
      binding.owner->description.judge != nullptr && request.kind == Kind::path &&
      locate::same_file(platform::join(request.value, support::last_part(library.path)),
                        library.path);
  const bool met =
      is_in_folder || request.kind == Kind::search || request.value == binding.request ||
      (request.kind == Kind::simulator && library.simulated) ||
      (request.kind == Kind::path &&
       locate::same_file(locate::exact_path(request.value, binding.owner->description.file),
                         library.path));
  return met ? Diagnosis{} : conflict(request, library.path);
}

}  // namespace cudaload::loader
