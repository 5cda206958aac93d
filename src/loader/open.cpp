#include "loader/open.hpp"

#include "loader/find.hpp"
#include "loader/publish.hpp"
#include "locate/release.hpp"
#include "report/log.hpp"
#include "report/search_report.hpp"
#include "support/strings.hpp"
#include "support/values.hpp"

namespace cudaload::loader {
namespace {

using support::version_text;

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

void log_search(const Opened& opened) {
  if (!report::is_logging()) return;
  const auto weight = opened.outcome ? report::Weight::problem : report::Weight::routine;
  for (const locate::Attempt& attempt : opened.found.attempts) {
    const report::Diagnosis said = report::describe_attempt(attempt, opened.host);
    if (said && !support::ends_with(opened.outcome.message, said.message))
      report::log(said.message, weight);
  }
  report::log(opened.outcome.message, weight);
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

}  // namespace cudaload::loader
