#include "layers/notes.hpp"

#include <utility>

#include "report/log.hpp"

namespace cudaload::layers {
namespace {

// How many calls a thread makes, with no new note anywhere, before it ends the diversion. While a
// note is held, enough for its thread to be put to sleep before it asks. Otherwise, about as many
// as cost what beginning and ending a diversion does.
constexpr unsigned calls_while_held = 100000;
constexpr unsigned calls_otherwise = 1000;

std::atomic<bool> newly_noted{false};
std::atomic<int> notes_held{0};

struct ThreadState {
  Note note;
  unsigned diversion = 0;  ///< The one that was under way for the note; 0 if there is no note.
  unsigned calls = 0;
};
thread_local ThreadState here;

// Returns whether the thread had a note that still speaks of its last call.
bool drop_note() {
  const unsigned diversion = std::exchange(here.diversion, 0);
  const bool held = diversion != 0 && diversion == dispatch::Slots::diversion();
  if (held) --notes_held;
  return held;
}

}  // namespace

std::string just_detail(const Note& note) { return note.detail; }

int leave_note(const Note& note) noexcept {
  // First, because the program's log callback may make calls of its own.
  if (note.library != nullptr && report::is_logging() &&
      !note.library->logged[note.slot].exchange(true)) {
    report::log_made([&] { return note.describe(note); });
  }
  drop_note();
  ++notes_held;
  if (!newly_noted.load(std::memory_order_relaxed)) newly_noted = true;
  here.diversion = dispatch::Slots::begin_diversion();
  here.note = note;
  return note.result;
}

void count_diverted_call() noexcept {
  drop_note();
  if (++here.calls < (notes_held > 0 ? calls_while_held : calls_otherwise)) return;
  here.calls = 0;
  if (newly_noted.exchange(false)) return;
  notes_held = 0;
  dispatch::Slots::end_diversion();
}

std::optional<Note> take_note(int result) {
  return drop_note() && here.note.result == result ? std::optional(here.note) : std::nullopt;
}

}  // namespace cudaload::layers
