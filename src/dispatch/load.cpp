#include "dispatch/load.hpp"

#include <memory>
#include <mutex>

#include "dispatch/keep.hpp"
#include "dispatch/open.hpp"
#include "dispatch/slots.hpp"
#include "platform/process.hpp"
#include "report/log.hpp"
#include "report/search_report.hpp"
#include "support/strings.hpp"
#include "support/values.hpp"

namespace cudaload::dispatch {

std::array<std::atomic<const Binding*>, entries::library_count> bindings;

namespace {

std::mutex publishing;
KeptSet<Binding> outcomes;
thread_local std::array<bool, entries::library_count> loading_here;

// Marks this thread as loading a library. A hook that calls CUDA from its constructor comes back
// into cudaload meanwhile, and must not start a second load.
class Loading {
 public:
  explicit Loading(Library library) : flag_(loading_here[static_cast<std::size_t>(library)]) {
    flag_ = true;
  }
  ~Loading() { flag_ = false; }
  Loading(const Loading&) = delete;
  Loading& operator=(const Loading&) = delete;

 private:
  bool& flag_;
  platform::Uninterrupted uninterrupted_;
};

// Answers a call that can load nothing just now. It is never published.
const Binding& stand_in(cudaload_reason reason, const char* message) noexcept {
  static std::array<Binding*, 2> made;
  alignas(Binding) static std::array<std::array<std::byte, sizeof(Binding)>, 2> storage;
  const std::size_t which = reason == CUDALOAD_REASON_OUT_OF_MEMORY ? 0 : 1;
  const platform::Uninterrupted uninterrupted;
  const std::lock_guard lock(publishing);
  if (made[which] == nullptr) {
    made[which] = new (storage[which].data()) Binding;
    copy_slots(made[which]->table);
    made[which]->reason = reason;
    made[which]->message = message;
  }
  return *made[which];
}

void record(const Opened& opened, Binding& binding) {
  const auto& attempts = opened.found.attempts;
  auto* kept =
      static_cast<cudaload_attempt*>(keep_bytes(attempts.size() * sizeof *binding.attempts));
  for (std::size_t i = 0; i < attempts.size(); ++i) {
    const report::Diagnosis said = report::describe_attempt(attempts[i], opened.host);
    new (kept + i) cudaload_attempt{keep_text(attempts[i].file.path), said.reason,
                                    keep_text(support::printable(said.message))};
  }
  binding.attempts = kept;
  binding.attempt_count = attempts.size();
  binding.reason = opened.outcome.reason;
  binding.message = keep_text(support::printable(opened.outcome.message));
  if (binding.loaded()) {
    binding.path = kept[attempts.size() - 1].path;
    binding.release = keep_text(attempts.back().file.release);
  }
}

void configure_log() {
  const std::string value = platform::environment("CUDALOAD_LOG").value_or("");
  const auto enabled = support::parse_switch(value);
  report::log_to_stderr(enabled.value_or(true));
  if (!enabled)
    report::log("CUDALOAD_LOG is " + support::quoted(value) + ", not 1 or 0; taken as 1.");
}

void log_outcome(const Binding& binding) {
  for (std::size_t i = 0; i < binding.attempt_count; ++i) {
    const cudaload_attempt& attempt = binding.attempts[i];
    if (attempt.reason != CUDALOAD_REASON_OK && attempt.message != binding.message) {
      report::log(attempt.message);
    }
  }
  report::log(binding.message);
}

const Binding* earlier_outcome(Library library, const Request& request) {
  return outcomes.find([&](const Binding& binding) {
    return binding.library == library && binding.request == request.value;
  });
}

// Returns null if another thread's result stands instead. Not inlined, so that the large local
// reuses stack that opening the library has already touched.
[[gnu::noinline]] const Binding* bind_and_publish(Library library, const Request& request,
                                                  Opened opened) {
  Binding made;
  made.library = library;
  made.limits = opened.limits;
  copy_slots(made.table);
  if (opened.found.library) {
    made.version = opened.version;
    made.simulated = opened.found.verdict.simulated;
    bind(made, opened.found.library.get());
  }

  const std::lock_guard lock(publishing);
  const Binding* current = published(library);
  if ((current != nullptr && current->loaded()) || earlier_outcome(library, request) != nullptr) {
    return nullptr;
  }
  made.request = keep_text(request.value);
  record(opened, made);
  const Binding& binding = outcomes.add(made);
  [[maybe_unused]] void* const never_closed = opened.found.library.release();
  bindings[static_cast<std::size_t>(library)] = &binding;
  if (binding.loaded()) publish_slots(binding);
  return &binding;
}

const Binding* load_now(Library library, const Request& request) {
  const Loading loading(library);
  return bind_and_publish(library, request,
                          library == Library::cuda
                              ? open_driver(request)
                              : open_video(library, *published(Library::cuda)));
}

const Binding& load(Library library, const Request& request) {
  if (loading_here[static_cast<std::size_t>(library)]) {
    return stand_in(CUDALOAD_REASON_NO_DRIVER, "The driver called cudaload while it was loading.");
  }
  if (earlier_outcome(library, request) == nullptr) {
    if (published(Library::cuda) == nullptr) configure_log();
    if (const Binding* binding = load_now(library, request)) {
      log_outcome(*binding);
      return *binding;
    }
  }
  const platform::Uninterrupted uninterrupted;
  const std::lock_guard lock(publishing);
  if (!published(library)->loaded()) {
    bindings[static_cast<std::size_t>(library)] = earlier_outcome(library, request);
  }
  return *published(library);
}

}  // namespace

Request environment_request() {
  return parse_request(platform::environment("CUDALOAD_DRIVER").value_or(""), "CUDALOAD_DRIVER");
}

const Binding& acquire(Library library) noexcept {
  if (const Binding* binding = published(library)) return *binding;
  try {
    if (library == Library::cuda) return load(library, environment_request());
    // The video libraries open the driver by name, and must get the one that was chosen.
    const Binding& driver = acquire(Library::cuda);
    return driver.loaded() ? load(library, {}) : driver;
  } catch (const std::bad_alloc&) {
    return stand_in(CUDALOAD_REASON_OUT_OF_MEMORY, out_of_memory_message);
  }
}

// Once a program has said "none", a library of its that asks for nothing gets none too.
bool failure_stands(const Binding& driver, const Request& from_environment) {
  return driver.request == from_environment.value || std::string_view(driver.request) == "none";
}

const Binding& acquire_driver(const Request& option) {
  const Binding* current = published(Library::cuda);
  if (current != nullptr && current->loaded()) return *current;
  if (option.kind != Request::Kind::search) return load(Library::cuda, option);
  const Request request = environment_request();
  if (current != nullptr && failure_stands(*current, request)) return *current;
  return load(Library::cuda, request);
}

}  // namespace cudaload::dispatch
