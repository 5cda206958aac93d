// Reads names and numbers as the loader does. This hides the catalog, which clashes with cuda.h.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace cudaload::sim::model {

std::size_t slot_count();

/// The slot of an entry point's base name. Throws `std::invalid_argument` unless it is modelled.
std::size_t modelled_base(std::string_view name);

/// A result code as a number or a name, with or without "CUDA_ERROR_", in any letter case.
std::optional<int> parse_result(std::string_view text);

/// The whole text as a number that is not negative.
std::optional<std::size_t> parse_number(std::string_view text, int base = 10);

}  // namespace cudaload::sim::model
