#include "dispatch/open.hpp"

#include <algorithm>

#include "platform/process.hpp"
#include "platform/target.hpp"
#include "report/search_report.hpp"
#include "support/strings.hpp"
#include "support/values.hpp"

namespace cudaload::dispatch {
namespace {

using Kind = Request::Kind;
using report::Diagnosis;

locate::Wanted wanted(const char* name, locate::Vet vet) {
  return {name, vet, platform::loaded_libraries(name)};
}

Diagnosis because_of(const Request& request, Diagnosis cause) {
  cause.message =
      request.source + " is " + support::quoted(request.value) + ", but " + cause.message;
  return cause;
}

Diagnosis conflict(const Request& request, const std::string& loaded_path) {
  const locate::Attempt attempt{{loaded_path, {}, {CUDALOAD_REASON_DRIVER_CONFLICT, {}}}};
  return because_of(request, report::describe_attempt(attempt, {}));
}

std::string describe_driver(const Opened& opened) {
  const locate::Verdict& verdict = opened.found.verdict;
  std::string text = std::string(verdict.simulated ? "Using the simulated driver " : "Using ") +
                     opened.found.attempts.back().file.path + ", for CUDA " +
                     support::version_text(opened.version);
  if (opened.version != verdict.version) {
    text += " (CUDALOAD_MAX_VERSION lowers it from " + support::version_text(verdict.version) + ")";
  }
  return text + (verdict.simulated ? ". It runs nothing on a GPU." : ".");
}

Diagnosis open_simulator(const Request& request, Opened& opened) {
  const auto real = locate::search_loaded(wanted(platform::driver_file, locate::vet_driver));
  if (real.library && !real.verdict.simulated) {
    return conflict(request, real.attempts.back().file.path);
  }
  // It is installed beside libcudaload, which is in ../lib for a program that links statically.
  const std::string folder = platform::folder_of(platform::own_module());
  auto& folders = opened.host.program_folders;
  folders.insert(folders.begin(), folder);
  const std::string prefix = platform::folder_of(folder);
  opened.host.vendor_folders = {platform::join(prefix, "lib"), platform::join(prefix, "lib64")};
  opened.found = locate::search(wanted(platform::simulator_file, locate::vet_driver), opened.host);
  opened.found.needs_companions = false;
  if (opened.found.library) return {};
  if (!opened.found.attempts.empty()) {
    return because_of(request, report::explain_no_driver(opened.found.attempts, opened.host));
  }
  return because_of(request, {CUDALOAD_REASON_NO_DRIVER,
                              std::string(platform::simulator_file) + " is not in " + folder +
                                  " or on the library search path. Put it there."});
}

Diagnosis open_requested(const Request& request, Opened& opened) {
  if (request.kind == Kind::none) {
    return {CUDALOAD_REASON_NO_DRIVER,
            "No driver is loaded, because " + request.source + " is \"none\"."};
  }
  if (request.value.size() > max_value_length) {
    return because_of(request, {CUDALOAD_REASON_BAD_SETTING, "that is too long for a path."});
  }
  opened.host = platform::read_host();
  if (request.kind == Kind::simulator) return open_simulator(request, opened);

  const locate::Wanted driver = wanted(platform::driver_file, locate::vet_driver);
  const auto& attempts = opened.found.attempts;
  if (request.kind == Kind::search) {
    opened.found = locate::search(driver, opened.host);
    return opened.found.library ? Diagnosis{} : report::explain_no_driver(attempts, opened.host);
  }
  opened.found = locate::open_exactly(request.value, driver, opened.host);
  if (opened.found.library) return {};
  return because_of(request, report::describe_attempt(attempts.back(), opened.host));
}

}  // namespace

Opened open_driver(const Request& request) {
  Opened opened;
  opened.limits = parse_limits(platform::environment("CUDALOAD_MAX_VERSION").value_or(""),
                               platform::environment("CUDALOAD_HIDE").value_or(""), opened.outcome);
  if (!opened.outcome) opened.outcome = open_requested(request, opened);
  if (opened.outcome) return opened;

  opened.version = opened.found.verdict.version;
  if (opened.limits.max_version != 0) {
    opened.version = std::min(opened.version, opened.limits.max_version);
  }
  opened.outcome.message = describe_driver(opened);
  if (opened.found.needs_companions) {
    const locate::Candidate& file = opened.found.attempts.back().file;
    platform::load_companions(platform::folder_of(file.path), file.release);
  }
  return opened;
}

Opened open_video(Library library, const Binding& driver) {
  const bool decode = library == Library::video_decode;
  const char* name = decode ? platform::video_decode_file : platform::video_encode_file;
  Opened opened;
  if (driver.simulated) {
    opened.outcome = {CUDALOAD_REASON_NO_VIDEO_LIBRARY, "The simulated driver has no video."};
    return opened;
  }
  opened.limits = driver.limits;
  opened.version = driver.version;
  opened.host = platform::read_host();
  // The driver's folder comes first if the driver was named, and otherwise after the usual places.
  auto& folders =
      *driver.request != '\0' ? opened.host.program_folders : opened.host.vendor_folders;
  folders.insert(folders.begin(), platform::folder_of(driver.path));

  const locate::Vet vet = decode ? locate::vet_video_decode : locate::vet_video_encode;
  opened.found = locate::search(wanted(name, vet), opened.host);
  const auto& attempts = opened.found.attempts;
  opened.outcome = opened.found.library
                       ? Diagnosis{CUDALOAD_REASON_OK, "Using " + attempts.back().file.path + "."}
                       : report::explain_no_video(name, attempts, opened.host);
  return opened;
}

Diagnosis find_conflict(const Request& request, const Binding& driver) {
  const bool met =
      request.kind == Kind::search || request.value == driver.request ||
      (request.kind == Kind::simulator && driver.simulated) ||
      (request.kind == Kind::path &&
       locate::same_file(locate::exact_path(request.value, platform::driver_file), driver.path));
  return met ? Diagnosis{} : conflict(request, driver.path);
}

}  // namespace cudaload::dispatch
