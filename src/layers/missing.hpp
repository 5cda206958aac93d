// What is said of an entry point that a loaded library does not serve.
#pragma once

#include <string>

#include "layers/notes.hpp"

namespace cudaload::layers {

/// Why a library does not serve a slot, as a sentence.
std::string explain_missing(const Loaded& library, Slot slot);

/// The same, as the `describe` of a note.
std::string describe_missing(const Note& note);

/// Tells the simulator of a call that it lacks, unless a real driver would lack it too.
void tell_simulator(const Loaded& library, Slot slot);

}  // namespace cudaload::layers
