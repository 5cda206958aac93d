// cudaload_open: libraries that have no catalog, through the same search as those that have.
#include <cudaload/cudaload.h>

#include "api/status.hpp"
#include "libraries/generated/every.hpp"
#include "loader/choose_release.hpp"
#include "loader/find.hpp"
#include "loader/load.hpp"
#include "loader/publish.hpp"
#include "locate/toolkits.hpp"
#include "platform/process.hpp"
#include "report/log.hpp"
#include "report/search_report.hpp"
#include "support/patterns.hpp"
#include "support/strings.hpp"

namespace cudaload::api {
namespace {

using loader::Description;
using platform::is_windows;

constexpr std::size_t longest_name = 4096;

// The pattern of a short name's files. A file's name stands for itself.
std::string pattern_of(std::string_view name) {
  if (name.find('.') != std::string_view::npos) return std::string(name);
  std::string stem = support::lower_case(name);
  if (stem == "optix") stem = "nvoptix";
  if (stem == "nvml") return libraries::nvml::library.description.file;
  if (stem == "nvenc") return libraries::nvenc::library.description.file;
  if (stem == "cuda") return libraries::cuda::library.description.file;
  if (support::starts_with(stem, "lib")) stem.erase(0, 3);
  return is_windows ? stem + "#.dll" : "lib" + stem + ".so#";
}

// The library that cudaload stands in for under that name, if any. "libcuda.so" is the driver too.
loader::Library* known_as(const std::string& name) {
  for (loader::Library* library : libraries::every) {
    const std::string_view file = library->description.file;
    if (support::same_in_any_case(name, file) || support::matches(name, file) ||
        (library->description.judge == nullptr && name + ".1" == file))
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

Description describe(const std::string& name) {
  Description it;
  it.file = name.c_str();
  it.absent_reason = CUDALOAD_REASON_NO_LIBRARY;
  it.traits.stubs_print = true;
  if (is_part_of_driver(support::last_part(name))) {
    it.homes = platform::driver_folders;
    it.needs = &libraries::cuda::library;
    it.traits.kernel = locate::Kernel::same_or_older;
    it.advice = advise_driver;
    return it;
  }
  it.homes = locate::toolkit_folders;
  it.follows = &libraries::cuda::library;
  it.choose = loader::choose_release;
  it.traits.package = "its package";
  it.advice = advise_toolkit;
  // One release of NVRTC, asked for by its file's name, needs its builtins as any other does.
  for (const loader::Library* library : libraries::every) {
    const Description& known = library->description;
    if (known.judge != nullptr && support::matches(known.file, support::last_part(name)))
      it.traits = known.traits;
  }
  return it;
}

struct Outcome {
  platform::Library library;
  const cudaload_status* status;
};

Outcome open_known(loader::Library& library) {
  cudaload_options options{};
  options.library = static_cast<cudaload_library>(
      std::find(libraries::every.begin(), libraries::every.end(), &library) -
      libraries::every.begin());
  const cudaload_status* status = make_status(library, 0, options, false);
  platform::Fault fault;
  return {status->usable != 0 ? platform::open_library(status->driver_path, fault) : nullptr,
          status};
}

Outcome open_other(const std::string& name, bool is_path) {
  const std::string file(support::last_part(name));
  const Description library = describe(file);
  const loader::Binding* driver =
      library.needs != nullptr ? &loader::load(*library.needs) : nullptr;
  if (driver != nullptr && !driver->loaded()) return {nullptr, unbound_status(*driver)};

  loader::configure_log();
  loader::Opened opened;
  {
    const platform::Uninterrupted uninterrupted;
    const loader::Request path{loader::Request::Kind::path, name, "The library"};
    opened.outcome = loader::open_file(library, is_path ? path : loader::Request(), driver, opened);
    if (!opened.outcome) {
      opened.version = opened.found.verdict.version;
      opened.outcome.message = loader::describe_choice(library, opened);
      loader::load_companions(library, opened);
    }
    platform::clear_library_error();
  }
  report::log(opened.outcome.message);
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
  loader::Library* known = is_path ? nullptr : known_as(wanted);
  return known != nullptr ? open_known(*known) : open_other(wanted, is_path);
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
