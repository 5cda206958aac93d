// cudaload_init and cudaload_load.
#include "api/status.hpp"

#include <cudaload/cudaload.h>

#include <tuple>

#include "dispatch/initialize.hpp"
#include "dispatch/keep.hpp"
#include "dispatch/load.hpp"
#include "dispatch/open.hpp"
#include "dispatch/unavailable.hpp"
#include "support/strings.hpp"
#include "support/values.hpp"

namespace cudaload::api {
namespace {

using dispatch::Binding;
using dispatch::Library;
using report::Diagnosis;

dispatch::KeptSet<Status> statuses;

constexpr Status blank_status(cudaload_reason reason, const char* message) {
  return {{0, reason, message, 0, CUDALOAD_CATALOG_VERSION, 0, CUDALOAD_LIBRARY_CUDA, "", "", 0, 0,
           nullptr, 0},
          nullptr};
}

// Equal results share one status, so a program may ask as often as it likes.
const cudaload_status* keep(const Status& status) {
  const auto key = [](const Status& of) {
    return std::tie(of.binding, of.message, of.reason, of.api_version, of.per_thread_stream,
                    of.library);
  };
  const Status* kept =
      statuses.find([&](const Status& other) { return key(other) == key(status); });
  return kept != nullptr ? kept : &statuses.add(status);
}

Diagnosis check_version(const char* what, int version) {
  if (version == 0 || support::is_version(version)) return {};
  return {CUDALOAD_REASON_BAD_ARGUMENT,
          std::string(what) + " is " + std::to_string(version) +
              ", which is not a CUDA version. Write it as CUDA_VERSION is: 12020 for 12.2."};
}

Diagnosis check_arguments(int version, const cudaload_options& options,
                          const dispatch::NameList& required) {
  if (static_cast<std::size_t>(options.library) >= entries::library_count) {
    return {CUDALOAD_REASON_BAD_ARGUMENT, "The option \"library\" is not a cudaload_library."};
  }
  if (!required.error.empty()) {
    return {CUDALOAD_REASON_BAD_ARGUMENT, "The option \"required\"" + required.error};
  }
  if (Diagnosis problem = check_version("The API version", version)) return problem;
  return check_version("The minimum driver version", options.minimum_driver_version);
}

Diagnosis check_demands(const Status& status, int minimum, const dispatch::NameList& required) {
  const Binding& driver = dispatch::acquire(Library::cuda);
  if (driver.version < minimum) {
    return {CUDALOAD_REASON_DRIVER_TOO_OLD,
            "This program needs a driver for CUDA " + support::version_text(minimum) + ", but " +
                driver.path + " serves " + support::version_text(driver.version) +
                (driver.version == driver.limits.max_version ? " under CUDALOAD_MAX_VERSION."
                                                             : ". Update the driver.")};
  }
  Diagnosis missing;
  for (const entries::Name name : required.names) {
    const entries::Slot slot = meaning(status, name);
    const Binding& binding = dispatch::acquire(entries::row(slot).library);
    if (binding.serves(slot)) continue;
    if (!binding.loaded()) return {binding.reason, binding.message};
    if (!missing)
      missing = {CUDALOAD_REASON_MISSING_ENTRY_POINT, "A required function is missing."};
    missing.message += " " + dispatch::explain_missing(binding, slot);
  }
  return missing;
}

void describe_binding(Status& status, const Binding& binding) {
  status.binding = &binding;
  status.reason = binding.reason;
  status.message = binding.message;
  status.driver_path = binding.path;
  status.driver_release = binding.release;
  status.driver_version = binding.version;
  status.simulated = binding.simulated ? 1 : 0;
  status.attempts = binding.attempts;
  status.attempt_count = binding.attempt_count;
}

// Loads what is asked for into `status`, and returns any failure that is not the binding's own.
Diagnosis evaluate(Status& status, int version, const cudaload_options& options, bool initialize) {
  const auto required = dispatch::parse_names(options.required != nullptr ? options.required : "");
  if (Diagnosis problem = check_arguments(version, options, required)) return problem;
  if (version != 0) status.api_version = version;
  status.per_thread_stream = options.per_thread_stream != 0 ? 1 : 0;
  status.library = options.library;

  const auto request = dispatch::parse_request(options.driver != nullptr ? options.driver : "",
                                               "The option \"driver\"");
  const Binding& driver = dispatch::acquire_driver(request);
  describe_binding(status, driver);
  if (!driver.loaded()) return {};
  if (Diagnosis conflict = dispatch::find_conflict(request, driver)) return conflict;
  describe_binding(status, dispatch::acquire(static_cast<Library>(options.library)));
  if (!status.binding->loaded()) return {};
  if (Diagnosis unmet = check_demands(status, options.minimum_driver_version, required))
    return unmet;
  if (initialize) status.init_result = dispatch::initialize(driver);
  return status.init_result != 0 ? dispatch::diagnose_init(driver, status.init_result)
                                 : Diagnosis{};
}

const cudaload_status* make_status(int version, const cudaload_options* options, bool initialize) {
  try {
    Status status = blank_status(CUDALOAD_REASON_OK, "");
    const cudaload_options defaults{};
    if (const Diagnosis failure =
            evaluate(status, version, options != nullptr ? *options : defaults, initialize)) {
      status.reason = failure.reason;
      status.message = dispatch::keep_text(support::printable(failure.message));
    }
    status.usable = status.reason == CUDALOAD_REASON_OK ? 1 : 0;
    return keep(status);
  } catch (const std::bad_alloc&) {
    static constexpr Status out_of_memory =
        blank_status(CUDALOAD_REASON_OUT_OF_MEMORY, dispatch::out_of_memory_message);
    return &out_of_memory;
  }
}

}  // namespace
}  // namespace cudaload::api

const cudaload_status* cudaload_init(int version, const cudaload_options* options) {
  return cudaload::api::make_status(version, options, true);
}

const cudaload_status* cudaload_load(int version, const cudaload_options* options) {
  return cudaload::api::make_status(version, options, false);
}
