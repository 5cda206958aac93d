// Makes a library look older or incomplete.
#pragma once

#include <string>

#include "layers/notes.hpp"

namespace cudaload::layers {

/// Takes away what is hidden, and what is newer than the cap.
Table limits(const Table& below, const Loaded& library);

/// Has cuDriverGetVersion give at most the cap.
Table capped_driver_version(const Table& below, const Loaded& driver);

/// Why a library does not serve a slot, as a sentence.
std::string explain_missing(const Loaded& library, Slot slot);

/// The same, as the `describe` of a note.
std::string describe_missing(const Note& note);

/// Tells the simulator of a call that it lacks, unless a real driver would lack it too.
void tell_simulator(const Loaded& library, Slot slot);

}  // namespace cudaload::layers
