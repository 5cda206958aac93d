#include "loader/find.hpp"

#include "loader/followed.hpp"
#include "locate/search.hpp"
#include "platform/process.hpp"
#include "platform/target.hpp"
#include "report/search_report.hpp"
#include "support/patterns.hpp"
#include "support/strings.hpp"

namespace cudaload::loader {
namespace {

using Kind = Request::Kind;
using report::Diagnosis;

std::atomic<unsigned> glances_begun{0};
std::atomic<unsigned> glances_ended{0};

Diagnosis conflict(const Description& library, const Request& request,
                   const std::string& loaded_path) {
  const locate::Attempt attempt{
      {loaded_path, {}, {CUDALOAD_REASON_DRIVER_CONFLICT, {}}}, true, library.traits.package};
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

Diagnosis open_once(const Description& library, const Request& request, const Binding* needed,
                    Opened& opened) {
  if (request.kind == Kind::none) return declined(library, request.source);
  if (!platform::why_driverless.empty())
    return {library.absent_reason, std::string(platform::why_driverless)};
  if (request.value.size() > max_value_length) {
    return because_of(request, {CUDALOAD_REASON_BAD_SETTING, "that is too long for a path."});
  }
  if (needed != nullptr && needed->library.simulated) {
    return {library.absent_reason,
            "The simulated driver has no " + std::string(library.file) + "."};
  }
  opened.host = platform::read_host();
  if (opened.is_glance) opened.host = locate::without_working_folder(std::move(opened.host));
  if (request.kind == Kind::simulator) {
    const auto real =
        library.follows == nullptr ? locate::search_loaded(library.wanted()) : locate::Found();
    if (real.library && !real.verdict.simulated)
      return conflict(library, request, real.attempts.back().file.path);
    return open_simulator(library, request, opened);
  }
  if (library.is_of_toolkit()) return library.choose(library, request, opened);

  const Library* const basis = library.needs != nullptr ? library.needs : library.follows;
  const Followed driver = basis != nullptr ? follow(*basis, opened.host) : Followed();
  if (driver.simulated) return simulate_with(driver, library, opened);
  if (request.kind == Kind::search) {
    return driver.declined ? declined(library, driver.source) : search(library, driver, opened);
  }
  opened.found = locate::open_exactly(request.value, library.wanted(), opened.host);
  cudaload_reason& reason = opened.found.attempts.back().file.fault.reason;
  if (reason == CUDALOAD_REASON_NO_DRIVER) reason = library.absent_reason;
  if (opened.found.library) return {};
  return because_of(request, report::describe_attempt(opened.found.attempts.back(), opened.host));
}

}  // namespace

Diagnosis because_of(const Request& request, Diagnosis cause) {
  cause.message =
      request.source + " is " + support::quoted(request.value) + ", but " + cause.message;
  return cause;
}

Diagnosis outcome_of_search(const Description& library, const Opened& opened) {
  if (opened.found.library) return {};
  if (!opened.found.attempts.empty())
    return report::explain_attempts(opened.found.attempts, opened.host);
  return {library.absent_reason, library.advice(library.file, opened.host)};
}

// A file that another thread has open for a glance is no conflict: it is about to be closed. The
// wait has a limit, because that thread may need the dynamic linker's lock, and this one hold it.
Diagnosis open_file(const Description& library, const Request& request, const Binding* needed,
                    Opened& opened) {
  constexpr int most_tries = 1000;
  for (int tries = 1;; ++tries) {
    const unsigned ended_before = glances_ended;
    Diagnosis outcome = open_once(library, request, needed, opened);
    const bool met_a_glance =
        outcome.reason == CUDALOAD_REASON_DRIVER_CONFLICT && glances_begun != ended_before;
    if (!met_a_glance || opened.is_glance || tries == most_tries) return outcome;
    opened.found = {};
    platform::sleep_briefly();
  }
}

int glance_at(const Description& library, int program_version) {
  struct Counted {
    Counted() { ++glances_begun; }
    ~Counted() { ++glances_ended; }
    Counted(const Counted&) = delete;
    Counted& operator=(const Counted&) = delete;
  } const counted;
  Opened opened;
  opened.may_call_hooks = false;
  opened.is_glance = true;
  Request request = environment_request(library);
  request.program_version = program_version;
  const int cap = read_cap(library.cap_variable, opened.outcome);
  return open_file(library, request, nullptr, opened) ? 0
                                                      : capped(opened.found.verdict.version, cap);
}

Diagnosis find_conflict(const Request& request, const Binding& binding) {
  const layers::Loaded& library = binding.library;
  const bool is_in_folder =
      binding.owner->description.is_of_toolkit() && request.kind == Kind::path &&
      locate::same_file(platform::join(request.value, support::last_part(library.path)),
                        library.path);
  const bool met =
      is_in_folder || request.kind == Kind::search || request.value == binding.request ||
      (request.kind == Kind::simulator && library.simulated) ||
      (request.kind == Kind::path &&
       locate::same_file(locate::exact_path(request.value, binding.owner->description.file),
                         library.path));
  return met ? Diagnosis{} : conflict(binding.owner->description, request, library.path);
}

}  // namespace cudaload::loader
