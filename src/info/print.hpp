// The reports of cudaload-info, for a person.
#pragma once

#include <ostream>

#include "info/facts.hpp"

namespace cudaload::info {

void print_summary(std::ostream& out, const Json& report);
void print_entry_points(std::ostream& out, const Json& report);
void print_needs(std::ostream& out, const Json& needs);

}  // namespace cudaload::info
