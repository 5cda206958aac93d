// Reads the declarations of variables, with their initial values.
#pragma once

#include "sim/ptx/parse/tokens.hpp"

namespace cudaload::sim::ptx::parse {

/// Reads what comes before the names: the space, the type and the alignment.
Variable read_specifiers(Tokens& tokens);

/// Reads one name, with its dimensions and initial value, which takes from `initial_budget`.
Variable read_declarator(Tokens& tokens, Variable specifiers, std::size_t& initial_budget);

}  // namespace cudaload::sim::ptx::parse
