#include "layers/notes.hpp"

#include <utility>

#include "report/log.hpp"

namespace cudaload::layers {
namespace {

// Enough that a thread which is put to sleep between its call and its question still has its note,
// and few enough to cost about a millisecond.
constexpr unsigned calls_until_direct = 100000;

std::atomic<bool> newly_noted{false};

struct ThreadState {
  Note note;
  unsigned diversion = 0;  ///< The one that was under way for the note; 0 if there is no note.
  unsigned calls = 0;
};
thread_local ThreadState here;

}  // namespace

std::string just_detail(const Note& note) { return note.detail; }

int leave_note(const Note& note) noexcept {
  // First, because the program's log callback may make calls of its own.
  if (note.library != nullptr && report::is_logging() &&
      !note.library->logged[note.slot].exchange(true)) {
    report::log_made([&] { return note.describe(note); });
  }
  if (!newly_noted.load(std::memory_order_relaxed)) newly_noted = true;
  here.diversion = dispatch::Slots::begin_diversion();
  here.note = note;
  return note.result;
}

void count_diverted_call() noexcept {
  ThreadState& state = here;
  state.diversion = 0;
  if (++state.calls < calls_until_direct) return;
  state.calls = 0;
  if (!newly_noted.exchange(false)) dispatch::Slots::end_diversion();
}

std::optional<Note> take_note(int result) {
  const unsigned diversion = std::exchange(here.diversion, 0);
  const bool is_last_call = diversion != 0 && diversion == dispatch::Slots::diversion();
  return is_last_call && here.note.result == result ? std::optional(here.note) : std::nullopt;
}

}  // namespace cudaload::layers
