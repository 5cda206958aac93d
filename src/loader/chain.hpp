// Builds the chain of tables that calls go through.
#pragma once

#include "loader/open.hpp"

namespace cudaload::loader {

/// What the layers get to know of a library that is open.
layers::Loaded describe_loaded(const Description& description, const Opened& opened);

/// The highest table, over the library's own functions. `library` has to last.
dispatch::Table apply_layers(const Description& description, const layers::Loaded& library,
                             support::Span<platform::Function> own);

}  // namespace cudaload::loader
