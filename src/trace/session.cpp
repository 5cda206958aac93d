#include "trace/session.hpp"

#include "platform/lock.hpp"
#include "support/fault_rules.hpp"
#include "trace/files.hpp"
#include "trace/locks.hpp"

namespace cudaload::trace {
namespace {

std::atomic<Session*> newest{nullptr};
platform::Mutex starting;

void complain_of_trace(const char* cause, const char* outcome) noexcept {
  try {
    const std::string& path = plan().destination.path;
    complain("The trace cannot be written to " + (path.empty() ? "standard error" : support::quoted(path)) +
             ": " + cause + ". " + outcome);
  } catch (const std::bad_alloc&) {
    complain(outcome);
  }
}

}  // namespace

void Recorder::stop(const char* cause) noexcept {
  if (!stopped_.exchange(true)) complain_of_trace(cause, "It ends here, and the program goes on.");
}

Session::Session(Session* parents) : generation_(platform::fork_generation()), parents_(parents) {}

Session* Session::current() noexcept {
  Session* const session = newest.load(std::memory_order_acquire);
  return session != nullptr && session->generation_ == platform::fork_generation() ? session : start();
}

Session* Session::start() noexcept {
  const platform::ErrorNumberRestored restored;
  const platform::Lock lock(starting);
  Session* session = newest;
  if (session != nullptr && session->generation_ == platform::fork_generation()) return session;
  try {
    session = new Session(session);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
  try {
    session->open_recorder();
  } catch (const std::exception& error) {
    complain_of_trace(error.what(), "The program goes on without it.");
  }
  return newest = session;
}

void Session::open_recorder() {
  const auto& [form, path] = plan_.destination;
  switch (form) {
    case Destination::Form::none: break;
    case Destination::Form::text: recorder_ = make_text_recorder(path); break;
    case Destination::Form::summary: recorder_ = make_summary_recorder(kernels_); break;
    case Destination::Form::timeline: recorder_ = make_timeline_recorder(path); break;
  }
}

template <typename Act>
void Session::record(Act act) noexcept {
  if (!recorder_ || recorder_->has_stopped()) return;
  try {
    act(*recorder_);
  } catch (const std::exception& error) {
    recorder_->stop(error.what());
  }
}

int Session::before(const Subject& subject, Call& call) noexcept {
  if (subject.kernel != nullptr) call.kernel = kernels_.find(call.arguments[subject.kernel->parameter]);
  if (subject.object) call.newest_object = leaks_.newest();
  if (subject.is_traced && !plan_.only_failures)
    record([&](Recorder& recorder) { recorder.begin(call); });
  if (!subject.may_fail) return 0;
  const Lock lock(faults_mutex_);
  return support::count_against(faults_, std::string_view(call.point.base), subject.is_any_call,
                                [](const FaultRule&) {});
}

void Session::take_note(const Subject& subject, Call& call) {
  const platform::ErrorNumberRestored restored;
  if (subject.object) leaks_.note(subject.object, call);
  if (!call.succeeded()) return;
  if (subject.news != KernelNews::none) kernels_.learn(subject.news, call);
  if (subject.kernel != nullptr && call.kernel == nullptr && is_launch(call.point))
    call.kernel = kernels_.ask(call.arguments[subject.kernel->parameter], call.passage);
}

void Session::after(const Subject& subject, Call& call) noexcept {
  // A callback may have forked.
  if (generation_ != platform::fork_generation()) return;
  try {
    if (subject.object || subject.news != KernelNews::none || subject.kernel != nullptr)
      take_note(subject, call);
  } catch (const std::bad_alloc&) {
    call.kernel = nullptr;  // The call goes on without its name, and its object is not tracked.
  }
  if (subject.is_traced && (!plan_.only_failures || call.code() != 0))
    record([&](Recorder& recorder) { recorder.end(call); });
}

void Session::finish() noexcept {
  Session* const session = newest;
  if (session == nullptr || session->generation_ != platform::fork_generation()) return;
  session->record([](Recorder& recorder) { recorder.finish(); });
  try {
    if (session->plan_.finds_leaks) tell(session->leaks_.report());
  } catch (const std::bad_alloc&) {
    complain("There is not enough memory to list the leaks.");
  }
}

}  // namespace cudaload::trace
