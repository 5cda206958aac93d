// Reads the text of a PTX module.
#pragma once

#include "sim/ptx/parse/syntax.hpp"

namespace cudaload::sim::ptx::parse {

/// Whether the text begins as PTX does, after any comments.
bool looks_like_ptx(std::string_view text);

/// Throws `Error` with the line and what is wrong there.
Module read_module(std::string_view text);

}  // namespace cudaload::sim::ptx::parse
