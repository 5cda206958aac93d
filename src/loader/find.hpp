// Turns a request into the file to use, opened and vetted, with nothing bound.
#pragma once

#include "loader/open.hpp"

namespace cudaload::loader {

/// Fills the host and what was found into `opened`, and returns any failure. `needed` is as for
/// open().
report::Diagnosis open_file(const Description& library, const Request& request,
                            const Binding* needed, Opened& opened);

/// The version of the file that the environment leads to, or 0. That is opened and closed again, so
/// the program can still choose another. The working folder is not searched.
int glance_at(const Description& library, int program_version);

/// Nothing if a search has found a file, and otherwise why it has not.
report::Diagnosis outcome_of_search(const Description& library, const Opened& opened);

/// Puts what was asked for before a cause.
report::Diagnosis because_of(const Request& request, report::Diagnosis cause);

/// The error for a request that a loaded library does not meet, if it does not.
report::Diagnosis find_conflict(const Request& request, const Binding& binding);

}  // namespace cudaload::loader
