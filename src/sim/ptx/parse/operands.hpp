// Reads numbers, constant expressions and operands.
#pragma once

#include "sim/ptx/parse/tokens.hpp"

namespace cudaload::sim::ptx::parse {

/// One integer, with no sign or arithmetic.
std::uint64_t read_count(Tokens& tokens);

/// A number, or a name with a number added to it.
Operand read_expression(Tokens& tokens, std::size_t depth = 0);

/// Only a call has lists. Elsewhere, parentheses belong to an expression.
Operand read_operand(Tokens& tokens, bool has_lists, std::size_t depth = 0);

}  // namespace cudaload::sim::ptx::parse
