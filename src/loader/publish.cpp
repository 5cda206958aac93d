#include "loader/publish.hpp"

#include <algorithm>
#include <tuple>

#include "loader/chain.hpp"
#include "platform/lock.hpp"
#include "report/messages.hpp"
#include "report/search_report.hpp"
#include "support/lasting.hpp"

namespace cudaload::loader {
namespace {

using report::Purpose;

// Equal texts have one address, so addresses are enough to tell failures apart.
struct FailureOrder {
  static auto key(const Binding& failure) {
    const auto number = [](const void* address) {
      return reinterpret_cast<std::uintptr_t>(address);
    };
    std::vector<std::uintptr_t> texts = {number(failure.owner), number(failure.message),
                                         number(failure.followed)};
    for (const cudaload_attempt& attempt : failure.attempts)
      texts.push_back(number(attempt.message));
    return std::tuple(texts, failure.reason, failure.declined,
                      std::vector(failure.useless.begin(), failure.useless.end()));
  }
  bool operator()(const Binding& a, const Binding& b) const { return key(a) < key(b); }
};

platform::Mutex publishing;
support::LastingSet<Binding, FailureOrder> failures;
std::atomic<const Binding*> unsimulated{nullptr};

// Nothing if there is no room for them.
std::optional<std::vector<cudaload_attempt>> describe_attempts(const Opened& opened,
                                                               Purpose purpose) {
  std::vector<cudaload_attempt> described;
  for (const locate::Attempt& attempt : opened.found.attempts) {
    const report::Diagnosis said = report::describe_attempt(attempt, opened.host);
    described.push_back({report::lasting_text(attempt.file.path, purpose), said.reason,
                         report::lasting_message(said.message, purpose)});
    if (described.back().path == nullptr || described.back().message == nullptr)
      return std::nullopt;
  }
  return described;
}

// For a search that binds nothing. A program may repeat one as often as it likes, so equal outcomes
// share one binding.
const Binding& record_search(const Library* library, const Request& request, const Opened& opened) {
  std::vector<locate::FileIdentity> useless;
  for (const locate::Attempt& attempt : opened.found.attempts) {
    const cudaload_reason reason = attempt.file.fault.reason;
    if (reason == CUDALOAD_REASON_STUB_DRIVER || reason == CUDALOAD_REASON_NOT_A_DRIVER) {
      useless.push_back(attempt.file.identity);
    }
  }
  Binding brief{library, opened.outcome.reason, report::message_not_stored};
  brief.followed = opened.followed;
  brief.declined = request.kind == Request::Kind::none;
  Binding full = brief;
  full.message = report::lasting_message(opened.outcome.message, Purpose::failure);
  const auto attempts = describe_attempts(opened, Purpose::failure);
  if (full.message == nullptr || !attempts) return failures.add(brief);

  full.attempts = *attempts;
  full.useless = useless;
  if (const Binding* earlier = failures.find(full)) return *earlier;
  if (!report::has_room(Purpose::failure)) return failures.add(brief);
  full.attempts = support::lasting_copy(full.attempts);
  full.useless = support::lasting_copy(full.useless);
  return failures.add(full);
}

const Binding& record_success(const Library& library, const Request& request,
                              const Opened& opened) {
  Binding& made = *support::lasting_array<Binding>(1);
  made.owner = &library;
  made.message = report::lasting_message(opened.outcome.message, Purpose::success);
  made.attempts =
      support::lasting_copy<cudaload_attempt>(*describe_attempts(opened, Purpose::success));
  made.request = report::lasting_text(request.value, Purpose::success);
  made.hide = report::lasting_text(opened.hide, Purpose::success);
  made.library = describe_loaded(library.description, opened);
  made.table = apply_layers(library.description, made.library, opened.functions.own);
  return made;
}

template <typename Record>
Published replace_unless_loaded(Library& library, Record record) {
  const platform::Lock lock(publishing);
  const Binding* current = library.binding;
  if (current != nullptr && current->loaded()) return {*current, false};
  const Binding& binding = record();
  library.binding = &binding;
  if (binding.loaded()) library.description.slots->publish(binding.table, binding.library.symbols);
  return {binding, &binding != current};
}

}  // namespace

Published publish(Library& library, const Request& request, Opened& opened) {
  return replace_unless_loaded(library, [&]() -> const Binding& {
    if (opened.outcome) return record_search(&library, request, opened);
    const Binding& binding = record_success(library, request, opened);
    static_cast<void>(opened.found.library.release());
    const Description& description = library.description;
    if (description.follows != nullptr && description.simulator_file != nullptr &&
        !binding.library.simulated)
      unsimulated = &binding;
    return binding;
  });
}

const Binding& record_unbound(const Opened& opened) {
  const platform::Lock lock(publishing);
  return record_search(nullptr, {}, opened);
}

const Binding* real_follower() { return unsimulated; }

Published publish_failure(Library& library, const Binding& failure) noexcept {
  return replace_unless_loaded(library, [&]() -> const Binding& { return failure; });
}

}  // namespace cudaload::loader
