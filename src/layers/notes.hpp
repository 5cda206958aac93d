// What cudaload knows of why a thread's last call failed, for cudaload_explain().
//
// A note must not be taken for the diagnosis of a later call, but calls go straight to the driver,
// unseen. So a note diverts all calls through their thunks, where a thread's next call drops its
// note. Calls go straight again once some thread has made many with no new note anywhere.
#pragma once

#include <optional>
#include <string>

#include "layers/layer.hpp"

namespace cudaload::layers {

struct Note {
  int result = 0;
  /// Makes the sentence. Most notes are never asked for.
  std::string (*describe)(const Note& note) = nullptr;
  const char* detail = nullptr;     ///< Lasting text for `describe`.
  const Loaded* library = nullptr;  ///< If not null, the first note of each slot is logged.
  Slot slot = catalogs::no_slot;
};

/// A `describe` for a note whose detail is the whole sentence.
std::string just_detail(const Note& note);

/// Returns the note's result, for the call to return.
int leave_note(const Note& note) noexcept;

/// For each call that arrives at a thunk while calls are diverted.
void count_diverted_call() noexcept;

/// The note of this thread's last call, if that has one with this result. It is given only once.
std::optional<Note> take_note(int result);

}  // namespace cudaload::layers
