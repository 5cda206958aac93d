// cudaload_open: libraries that have no catalog, through the same search as those that have.
#include <cudaload/cudaload.h>

#include <algorithm>

#include "api/status.hpp"
#include "libraries/generated/every.hpp"
#include "libraries/toolkit.hpp"
#include "loader/find.hpp"
#include "loader/load.hpp"
#include "loader/publish.hpp"
#include "platform/process.hpp"
#include "report/search_report.hpp"
#include "support/patterns.hpp"
#include "support/strings.hpp"

namespace cudaload::api {
namespace {

using loader::Description;
using platform::is_windows;

constexpr std::size_t longest_name = 4096;

// The pattern of a short name's files. A file's name stands for itself, unless it has no version.
std::string pattern_of(std::string_view name) {
  if (support::starts_with(name, "lib") &&
      name.substr(std::min(name.find('.'), name.size())) == ".so")
    name.remove_suffix(3);
  if (name.find('.') != std::string_view::npos) return std::string(name);
  std::string stem = support::lower_case(name);
  if (support::starts_with(stem, "lib")) stem.erase(0, 3);
  if (stem == "optix") stem = "nvoptix";
  if (stem == "nvml") return libraries::nvml::library.description.file;
  if (stem == "nvenc") return libraries::nvenc::library.description.file;
  if (stem == "cuda") return libraries::cuda::library.description.file;
  return is_windows ? stem + "#.dll" : "lib" + stem + ".so#";
}

// The library that cudaload stands in for, if a file's name or a pattern is one of its names.
loader::Library* known_as(std::string_view asked) {
  for (loader::Library* library : libraries::every) {
    const std::string_view file = library->description.file;
    const std::string any_release = std::string(file.substr(0, file.find(".so"))) + ".so#";
    if (support::same_in_any_case(asked, file) || support::matches(asked, file) ||
        support::matches(is_windows ? file : any_release, asked))
      return library;
  }
  return nullptr;
}

bool is_part_of_driver(std::string_view name) {
  support::take_prefix(name, "lib");
  return support::starts_with(name, "nvoptix") || support::starts_with(name, "nvidia-");
}

std::string advise_toolkit(const std::string& name, const platform::Host& /*host*/) {
  return report::not_in_toolkits(name) + "Install it, or set CUDA_HOME.";
}

std::string advise_driver(const std::string& name, const platform::Host& /*host*/) {
  return report::not_found(support::readable(name)) +
         "It comes with NVIDIA's driver; in a container, set NVIDIA_DRIVER_CAPABILITIES=all.";
}

Description describe_driver_part() {
  Description it;
  it.homes = platform::driver_folders;
  it.needs = &libraries::cuda::library;
  it.traits.kernel = locate::Kernel::same_or_older;
  it.traits.stubs_print = true;
  it.absent_reason = CUDALOAD_REASON_NO_LIBRARY;
  return it;
}

// A library that cudaload knows is vetted as it is for its stand-in.
Description describe(const std::string& name, const loader::Library* known) {
  const bool is_of_driver =
      known != nullptr ? !known->description.is_of_toolkit() : is_part_of_driver(name);
  Description it = is_of_driver ? describe_driver_part() : libraries::of_toolkit("its package");
  it.file = name.c_str();
  it.advice = is_of_driver ? advise_driver : advise_toolkit;
  if (known != nullptr) it.traits = known->description.traits;
  return it;
}

struct Outcome {
  platform::Library library;
  const cudaload_status* status;
};

// `path` may be null.
Outcome open_known(loader::Library& library, const char* path) {
  cudaload_options options{};
  (library.description.follows != nullptr ? options.file : options.driver) = path;
  options.library = static_cast<cudaload_library>(
      std::find(libraries::every.begin(), libraries::every.end(), &library) -
      libraries::every.begin());
  const cudaload_status* status = make_status(library, 0, options, false);
  platform::Fault fault;
  return {status->usable != 0 ? platform::open_library(status->driver_path, fault) : nullptr,
          status};
}

// cuSPARSE and others import nvJitLink's functions of their own release, and the system takes the
// first nvJitLink on its path. One that is loaded comes before that.
bool load_missed_linker(const locate::Found& found) {
  const catalogs::Catalog& catalog = libraries::nvjitlink::library.description.catalog();
  for (const locate::Attempt& attempt : found.attempts) {
    std::string_view said = attempt.file.fault.detail;
    said.remove_prefix(std::min(said.find("__nvJitLink"), said.size()));
    const catalogs::Slot slot = catalog.find_symbol(support::take_until(said, ", "));
    if (slot != catalogs::no_slot)
      return loader::acquire(libraries::nvjitlink::library, slot).loaded();
  }
  return false;
}

Outcome open_other(const std::string& name, bool is_path, const loader::Library* known) {
  const std::string file(support::last_part(name));
  const Description library = describe(file, known);
  const loader::Binding* driver =
      library.needs != nullptr ? &loader::load(*library.needs) : nullptr;
  if (driver != nullptr && !driver->loaded()) return {nullptr, unbound_status(*driver)};

  loader::configure_log();
  loader::Opened opened;
  {
    const platform::Uninterrupted uninterrupted;
    const loader::Request path{loader::Request::Kind::path, name, "The library"};
    const auto search = [&] {
      return loader::open_file(library, is_path ? path : loader::Request(), driver, opened);
    };
    opened.outcome = search();
    if (opened.outcome && load_missed_linker(opened.found)) {
      opened.outcome = search();
      if (opened.outcome)
        opened.outcome.message +=
            std::string(" For nvJitLink: ") + libraries::nvjitlink::library.binding.load()->message;
    }
    if (!opened.outcome) {
      opened.version = opened.found.verdict.version;
      opened.outcome.message = loader::describe_choice(library, opened);
      loader::load_companions(library, opened);
    }
    platform::clear_library_error();
  }
  loader::log_search(opened);
  const cudaload_status* status = unbound_status(loader::record_unbound(opened));
  return {std::move(opened.found.library), status};
}

Outcome open_named(std::string_view text) {
  static constexpr loader::Binding senseless{
      nullptr, CUDALOAD_REASON_BAD_ARGUMENT,
      "cudaload_open needs a library's name, such as \"cublas\", a file's name or a path, of up to "
      "4,096 bytes."};
  const std::string_view name = support::trim(text);
  const bool is_path = support::last_part(name) != name;
  if (support::last_part(name).empty() || text.size() > longest_name ||
      support::is_pattern(support::last_part(name)))
    return {nullptr, unbound_status(senseless)};
  const std::string wanted = is_path ? std::string(name) : pattern_of(name);
  loader::Library* known = known_as(support::last_part(wanted));
  if (known == nullptr) return open_other(wanted, is_path, nullptr);
  const Description& library = known->description;
  // A process has one file of the driver or of NVML, but may have several releases of NVRTC.
  if (is_path && library.needs == nullptr && !library.is_of_toolkit())
    return open_known(*known, wanted.c_str());
  const bool is_one_release =
      library.is_of_toolkit() && !support::is_pattern(wanted) &&
      loader::environment_request(library).kind == loader::Request::Kind::search;
  return is_path || is_one_release ? open_other(wanted, is_path, known)
                                   : open_known(*known, nullptr);
}

}  // namespace
}  // namespace cudaload::api

using namespace cudaload;

void* cudaload_open(const char* name, const cudaload_status** status) {
  const platform::ErrorNumberRestored restored;
  api::Outcome outcome{};
  try {
    outcome = api::open_named(name != nullptr ? name : "");
  } catch (const std::bad_alloc& shortage) {
    outcome.status = api::unbound_status(loader::shortage_of(shortage));
  }
  if (status != nullptr) *status = outcome.status;
  return outcome.library.release();
}

void* cudaload_symbol_in(void* library, const char* symbol) {
  if (library == nullptr || symbol == nullptr) return nullptr;
  return reinterpret_cast<void*>(platform::symbol_in(library, symbol));
}
