// cudaload_init and cudaload_load.
#include "api/status.hpp"

#include <algorithm>
#include <tuple>

#include "layers/limits.hpp"
#include "libraries/generated/all.hpp"
#include "loader/load.hpp"
#include "loader/open.hpp"
#include "platform/lock.hpp"
#include "report/log.hpp"
#include "report/messages.hpp"
#include "report/search_report.hpp"
#include "support/lasting.hpp"
#include "support/values.hpp"

namespace cudaload::api {
namespace {

using loader::Binding;
using loader::Library;
using report::Diagnosis;

constexpr Status blank_status(Library& subject, cudaload_reason reason, const char* message) {
  return {{0, reason, message, 0, CUDALOAD_CATALOG_VERSION, 0, CUDALOAD_LIBRARY_CUDA, "", "", 0, 0,
           nullptr, 0, 0},
          &subject,
          nullptr};
}

struct StatusOrder {
  static auto key(const Status& of) {
    const auto number = [](const void* address) {
      return reinterpret_cast<std::uintptr_t>(address);
    };
    return std::tuple(number(of.subject), number(of.binding), number(of.message), of.reason,
                      of.init_result, of.api_version, of.per_thread_stream);
  }
  bool operator()(const Status& a, const Status& b) const { return key(a) < key(b); }
};

// Equal results share one status, so a program may ask as often as it likes.
const Status& shared(const Status& status) {
  static platform::Mutex sharing;
  static support::LastingSet<Status, StatusOrder> statuses;
  const platform::Lock lock(sharing);
  return statuses.add(status);
}

Diagnosis bad_argument(std::string message) {
  return {CUDALOAD_REASON_BAD_ARGUMENT, std::move(message)};
}

template <typename Number>
Diagnosis check_version(const char* what, Number version) {
  if (version == 0 || (version <= 99990 && support::is_version(static_cast<int>(version))))
    return {};
  return bad_argument(
      std::string(what) + " is " + std::to_string(version) +
      ", which is not a CUDA version. Write it as CUDA_VERSION is: 12020 for 12.2.");
}

Diagnosis check_arguments(int version, const cudaload_options& options,
                          const loader::NameList& required) {
  if (std::any_of(std::begin(options.reserved), std::end(options.reserved),
                  [](std::size_t word) { return word != 0; })) {
    return bad_argument(
        "The options' member \"reserved\" is not zero. Start from `cudaload_options options = "
        "{0};`, "
        "or update libcudaload if the program was built with a newer one.");
  }
  if (static_cast<std::size_t>(options.library) >= libraries::all.size()) {
    return bad_argument("The option \"library\" is not a cudaload_library.");
  }
  if (!required.error.empty()) return bad_argument("The option \"required\"" + required.error);
  if (Diagnosis problem = check_version("The API version", version)) return problem;
  if (Diagnosis problem =
          check_version("The minimum library version", options.minimum_library_version))
    return problem;
  return check_version("The minimum driver version", options.minimum_driver_version);
}

Diagnosis check_minimum(const Binding& binding, int minimum) {
  const loader::Description& description = binding.owner->description;
  const layers::Loaded& library = binding.library;
  if (description.interface_name == nullptr || library.version >= minimum) return {};
  return {CUDALOAD_REASON_DRIVER_TOO_OLD,
          report::too_old(description.interface_name, minimum, library.path, library.version) +
              (library.version == library.max_version
                   ? std::string(" under ") + description.cap_variable + "."
                   : ". Update the driver.")};
}

Diagnosis check_required(const Status& status, const loader::NameList& required) {
  Diagnosis missing;
  for (const catalogs::Name name : required.names) {
    const catalogs::Slot slot = meaning(status, name);
    const Binding& binding = loader::load(library_of(*name.catalog, *status.subject));
    if (binding.table.serves(slot)) continue;
    if (!binding.loaded()) return {binding.reason, binding.message};
    if (!missing)
      missing = {CUDALOAD_REASON_MISSING_ENTRY_POINT, "A required function is missing."};
    missing.message += " " + layers::explain_missing(binding.library, slot);
  }
  return missing;
}

void describe_binding(Status& status, const Binding& binding, const Binding& driver) {
  status.binding = &binding;
  status.reason = binding.reason;
  status.message = binding.message;
  status.driver_path = binding.library.path;
  status.driver_release = binding.library.release;
  status.driver_version = binding.loaded() ? driver.library.version : 0;
  status.library_version = binding.library.version;
  status.simulated = binding.library.simulated ? 1 : 0;
  status.attempts = binding.attempts.begin();
  status.attempt_count = binding.attempts.size();
}

// Loads what is asked for into `status`, and returns any failure that is not the binding's own. The
// options speak of the library that the subject rests on as the driver.
Diagnosis evaluate(Status& status, int version, const cudaload_options& options, bool initialize) {
  const auto required = loader::parse_names(options.required != nullptr ? options.required : "",
                                            status.subject->description.catalog());
  if (Diagnosis problem = check_arguments(version, options, required)) return problem;
  if (version != 0) status.api_version = version;
  status.per_thread_stream = options.per_thread_stream != 0 ? 1 : 0;
  status.library = options.library;

  Library* lowest = status.subject;
  while (lowest->description.needs != nullptr) lowest = lowest->description.needs;
  const auto request = loader::parse_request(options.driver != nullptr ? options.driver : "",
                                             "The option \"driver\"");
  const Binding& driver = loader::load(*lowest, request);
  describe_binding(status, driver, driver);
  if (!driver.loaded()) return {};
  if (Diagnosis conflict = loader::find_conflict(request, driver)) return conflict;
  const Binding& binding = loader::load(*status.subject);
  describe_binding(status, binding, driver);
  if (!binding.loaded()) return {};

  if (Diagnosis old = check_minimum(driver, options.minimum_driver_version)) return old;
  if (Diagnosis old = check_minimum(binding, static_cast<int>(options.minimum_library_version)))
    return old;
  if (Diagnosis unmet = check_required(status, required)) return unmet;
  const auto start = lowest->description.initialize;
  return initialize && start != nullptr ? start(driver.table, status.init_result) : Diagnosis{};
}

// These need no memory. They have no binding, so every entry point is missing.
const Status* status_of_shortage(const std::bad_alloc& shortage) noexcept {
  static constexpr Status no_memory =
      blank_status(libraries::cuda::library, loader::no_memory.reason, loader::no_memory.message);
  static constexpr Status no_descriptor = blank_status(
      libraries::cuda::library, loader::no_descriptor.reason, loader::no_descriptor.message);
  return loader::shortage_of(shortage).reason == no_memory.reason ? &no_memory : &no_descriptor;
}

const cudaload_status* status_for(int version, const cudaload_options* given, bool initialize) {
  const cudaload_options options = given != nullptr ? *given : cudaload_options{};
  const auto index = static_cast<std::size_t>(options.library);
  return make_status(*libraries::all[index < libraries::all.size() ? index : 0], version, options,
                     initialize);
}

}  // namespace

Library& library_of(const catalogs::Catalog& catalog, Library& subject) {
  for (Library* library : libraries::all) {
    if (&library->description.catalog() == &catalog) return *library;
  }
  return subject;
}

const cudaload_status* make_status(Library& library, int version, const cudaload_options& options,
                                   bool initialize) noexcept {
  const platform::ErrorNumberRestored restored;
  try {
    Status status = blank_status(library, CUDALOAD_REASON_OK, "");
    if (const Diagnosis failure = evaluate(status, version, options, initialize)) {
      status.reason = failure.reason;
      status.message = report::lasting_message(failure.message, report::Purpose::failure);
      if (status.message == nullptr) {
        status.message = report::message_not_stored;
        report::log(failure.message);
      }
    }
    status.usable = status.reason == CUDALOAD_REASON_OK ? 1 : 0;
    return &shared(status);
  } catch (const std::bad_alloc& shortage) {
    return status_of_shortage(shortage);
  }
}

}  // namespace cudaload::api

const cudaload_status* cudaload_init(int version, const cudaload_options* options) {
  return cudaload::api::status_for(version, options, true);
}

const cudaload_status* cudaload_load(int version, const cudaload_options* options) {
  return cudaload::api::status_for(version, options, false);
}
