// cudaload_init and cudaload_load.
#include "api/status.hpp"

#include <algorithm>
#include <tuple>

#include "layers/missing.hpp"
#include "libraries/generated/all.hpp"
#include "loader/find.hpp"
#include "loader/load.hpp"
#include "platform/lock.hpp"
#include "report/log.hpp"
#include "report/messages.hpp"
#include "report/search_report.hpp"
#include "support/lasting.hpp"
#include "support/strings.hpp"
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
                      of.init_result, of.api_version, of.per_thread_stream, of.driver_version,
                      of.library, number(of.attempts));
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

Diagnosis not_linked(const std::string& what) {
  return bad_argument(
      what +
      " is of a library that this static program leaves out. Link "
      "cudaload::nvml_static, cudaload::nvrtc_static or cudaload::nvjitlink_static.");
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
        "The options' member \"reserved\" is not zero. Start from "
        "`cudaload_options options = {0};`, or update libcudaload if the program was built with a "
        "newer one.");
  }
  if (static_cast<std::size_t>(options.library) >= libraries::all.size()) {
    return bad_argument("The option \"library\" is not a cudaload_library.");
  }
  if (libraries::all[options.library] == nullptr) return not_linked("The option \"library\"");
  if (!required.unlinked.empty())
    return not_linked("The required " + support::quoted(required.unlinked));
  if (options.file != nullptr && libraries::all[options.library]->description.follows == nullptr)
    return bad_argument(R"(The option "file" is for NVML, NVRTC and nvJitLink. Use "driver".)");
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
  if (description.is_of_toolkit()) {
    return {CUDALOAD_REASON_UNSUITABLE_RELEASE,
            std::string("This program needs ") + description.title + " " +
                support::version_text(minimum) + ", but " + library.path + " is " +
                support::version_text(library.version) + ". Install a newer one, or name it in " +
                description.variable + "."};
  }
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

void describe_binding(Status& status, const Binding& binding, const Binding* driver) {
  status.binding = &binding;
  status.reason = binding.reason;
  status.message = binding.message;
  status.driver_path = binding.library.path;
  status.driver_release = binding.library.release;
  status.driver_version = binding.loaded() && driver != nullptr ? driver->library.version : 0;
  status.library_version = binding.library.version;
  status.simulated = binding.library.simulated ? 1 : 0;
  status.attempts = binding.attempts.begin();
  status.attempt_count = binding.attempts.size();
}

loader::Request request_of(const char* option, const char* name) {
  return loader::parse_request(option != nullptr ? option : "",
                               std::string("The option \"") + name + '"');
}

// The options speak of the driver whichever library is asked for. One that only follows the driver
// loads it if they do, and fails with it only if they demand a version of it.
Diagnosis load_driver(Status& status, Library& driver, const cudaload_options& options,
                      bool is_vital) {
  const loader::Request request = request_of(options.driver, "driver");
  is_vital = is_vital || options.minimum_driver_version != 0;
  if (!is_vital && request.kind == loader::Request::Kind::search) return {};
  const Binding& binding = loader::load(driver, request);
  if (binding.loaded() || is_vital) describe_binding(status, binding, &binding);
  return binding.loaded() ? loader::find_conflict(request, binding) : Diagnosis{};
}

// Loads what is asked for into `status`, and returns any failure that is not the binding's own.
Diagnosis evaluate(Status& status, int version, const cudaload_options& options, bool initialize) {
  Library& subject = *status.subject;
  const auto required = loader::parse_names(options.required != nullptr ? options.required : "",
                                            subject.description.catalog());
  if (Diagnosis problem = check_arguments(version, options, required)) return problem;
  if (version != 0) loader::declared_version() = status.api_version = version;
  status.per_thread_stream = options.per_thread_stream != 0 ? 1 : 0;
  status.library = options.library;

  Library* lowest = &subject;
  while (lowest->description.needs != nullptr) lowest = lowest->description.needs;
  Library* const follows = lowest->description.follows;
  Library& driver = follows != nullptr ? *follows : *lowest;
  if (Diagnosis conflict = load_driver(status, driver, options, follows == nullptr))
    return conflict;
  if (status.reason != CUDALOAD_REASON_OK) return {};

  loader::Request request = request_of(options.file, "file");
  request.minimum_version = static_cast<int>(options.minimum_library_version);
  const Binding& binding = loader::load(subject, request);
  const Binding* loaded_driver = loader::loaded_binding(&driver);
  describe_binding(status, binding, loaded_driver);
  if (!binding.loaded()) return {};
  if (Diagnosis conflict = loader::find_conflict(request, binding)) return conflict;

  if (loaded_driver != nullptr) {
    if (Diagnosis old = check_minimum(*loaded_driver, options.minimum_driver_version)) return old;
  }
  if (Diagnosis old = check_minimum(binding, request.minimum_version)) return old;
  if (Diagnosis unmet = check_required(status, required)) return unmet;
  const auto start = lowest->description.initialize;
  if (!initialize || start == nullptr) return {};
  return start(lowest->binding.load()->table, status.init_result);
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
  Library* library = index < libraries::all.size() ? libraries::all[index] : nullptr;
  return make_status(library != nullptr ? *library : libraries::cuda::library, version, options,
                     initialize);
}

}  // namespace

Library& library_of(const catalogs::Catalog& catalog, Library& subject) {
  for (Library* library : libraries::all) {
    if (library != nullptr && &library->description.catalog() == &catalog) return *library;
  }
  return subject;
}

const cudaload_status* unbound_status(const Binding& search) noexcept {
  Status status = blank_status(libraries::cuda::library, search.reason, search.message);
  status.usable = search.loaded() ? 1 : 0;
  status.attempts = search.attempts.begin();
  status.attempt_count = search.attempts.size();
  if (search.loaded() && !search.attempts.empty())
    status.driver_path = (search.attempts.end() - 1)->path;
  try {
    return &shared(status);
  } catch (const std::bad_alloc& shortage) {
    return status_of_shortage(shortage);
  }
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
