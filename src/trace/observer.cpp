// How calls come into this library, and its end at exit.
#include <cudaload/cudaload.h>

#include "platform/ticks.hpp"
#include "trace/session.hpp"
#include "trace/wrapper.hpp"

namespace cudaload::trace {
namespace {

// A wrapper has the entry point's own parameters, and no room for more.
thread_local layers::Passage entered;

const void* subject_of(const char* symbol) noexcept {
  const Point* point = find_point(symbol);
  try {
    const Subject* subject = point != nullptr ? &plan().subjects[number_of(*point)] : nullptr;
    return subject != nullptr && subject->is_of_interest() ? subject : nullptr;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

Function enter(const layers::Passage& passage) noexcept {
  entered = passage;
  return static_cast<const Subject*>(passage.subject)->wrapper;
}

constexpr layers::Observer observer{subject_of, enter};

// This must run after the program's static destructors, which may still make calls. On ELF, those
// of a library that was opened later would run before them.
#ifdef __GNUC__
[[gnu::destructor]] void finish() { Session::finish(); }
#else
const struct AtUnload {
  ~AtUnload() { Session::finish(); }
} at_unload;
#endif

}  // namespace

Observed::Observed(const Word* arguments) noexcept : Observed(arguments, entered) {}

Observed::Observed(const Word* arguments, const layers::Passage& passage) noexcept
    : subject_(*static_cast<const Subject*>(passage.subject)),
      session_(Session::current()),
      call_{*subject_.point, arguments, passage} {
  if (const int injected = session_ != nullptr ? session_->before(subject_, call_) : 0) {
    call_.passage.next = nullptr;
    call_.passage.refusal = injected;
    call_.is_injected = true;
  }
  call_.start = platform::ticks();
}

void Observed::finish(Word result) noexcept {
  call_.end = platform::ticks();
  call_.is_made = next() != nullptr;
  call_.result = result;
  if (session_ != nullptr) session_->after(subject_, call_);
}

}  // namespace cudaload::trace

extern "C" CUDALOAD_API const cudaload::layers::Observer* cudaload_observer_1() {
  return &cudaload::trace::observer;
}
