#include "trace/session.hpp"

#include "platform/lock.hpp"
#include "platform/ticks.hpp"
#include "support/fault_rules.hpp"
#include "trace/files.hpp"
#include "trace/locks.hpp"
#include "trace/wrapper.hpp"

namespace cudaload::trace {
namespace {

std::atomic<Session*> newest{nullptr};
platform::Mutex starting;

void complain_of_trace(const char* cause, const char* outcome) noexcept {
  try {
    const std::string path = expanded(plan().destination.path);
    complain("The trace cannot be written to " +
             (path.empty() ? "standard error" : support::quoted(path)) + ": " + cause + ". " +
             outcome);
  } catch (const std::bad_alloc&) {
    complain(outcome);
  }
}

}  // namespace

void Recorder::stop(const char* cause) noexcept {
  if (!stopped_.exchange(true)) complain_of_trace(cause, "It ends here, and the program goes on.");
}

Session* Session::started() noexcept {
  Session* const session = newest.load(std::memory_order_acquire);
  return session != nullptr && session->generation_ == platform::fork_generation() ? session
                                                                                   : nullptr;
}

Session* Session::current() noexcept {
  Session* const session = started();
  return session != nullptr ? session : start();
}

[[gnu::noinline]] Session* Session::start() noexcept {
  const platform::ErrorNumberRestored restored;
  const platform::Lock lock(starting);
  Session* session = started();
  if (session != nullptr) return session;
  try {
    session = new Session;
    session->parents_ = newest;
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

[[gnu::noinline]] int Session::before(const Subject& subject, Call& call) noexcept {
  if (subject.kernel != nullptr)
    call.kernel = kernels_.find(call.arguments[subject.kernel->parameter]);
  if (subject.object) call.newest_object = leaks_.newest();
  if (subject.is_traced && !plan_.only_failures)
    record([&](Recorder& recorder) { recorder.begin(call); });
  if (!subject.may_fail) return 0;
  const Turn turn(faults_mutex_);
  if (!turn) return 0;
  return support::count_against(faults_, std::string_view(call.point.base), subject.is_any_call,
                                [](const FaultRule&) {});
}

[[gnu::noinline]] void Session::after(const Subject& subject, Call& call) noexcept {
  const platform::ErrorNumberRestored restored;
  try {
    if (subject.object) leaks_.note(subject.object, call);
    if (!call.succeeded()) return;
    if (subject.news != KernelNews::none) kernels_.learn(subject.news, call);
    if (subject.kernel != nullptr && call.kernel == nullptr && is_launch(call.point))
      call.kernel = kernels_.ask(call.arguments[subject.kernel->parameter], *call.passage.source);
  } catch (const std::bad_alloc&) {
    return;  // The call goes on without its kernel's name, and its object is not tracked.
  }
}

Observed::Observed(const Word* arguments, const layers::Passage& passage) noexcept
    : subject_(*static_cast<const Subject*>(passage.subject)),
      session_(Session::current()),
      refusal_(passage.refusal),
      call_{*subject_.point, arguments, passage} {
  if (subject_.needs_more && session_ != nullptr) {
    if (const int injected = session_->before(subject_, call_); injected != 0) {
      refusal_ = injected;
      call_.is_injected = true;
    }
  }
  call_.start = platform::ticks();
}

void Observed::finish(Word result) noexcept {
  call_.end = platform::ticks();
  call_.is_made = next() != nullptr;
  call_.result = result;
  // A callback may have forked.
  if (session_ == nullptr || session_->generation_ != platform::fork_generation()) return;
  if (subject_.needs_more) session_->after(subject_, call_);
  if (subject_.is_traced && (!session_->plan_.only_failures || call_.code() != 0))
    session_->record([this](Recorder& recorder) { recorder.end(call_); });
}

void Session::end_line() noexcept {
  if (Session* const session = started())
    session->record([](Recorder& recorder) { recorder.end_line(); });
}

void Session::finish() noexcept {
  Session* const session = started();
  if (session == nullptr) return;
  session->record([](Recorder& recorder) { recorder.finish(); });
  try {
    if (session->plan_.finds_leaks) tell(session->leaks_.report());
  } catch (const std::bad_alloc&) {
    complain("There is not enough memory to list the leaks.");
  }
}

}  // namespace cudaload::trace
