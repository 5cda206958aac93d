// No library is ever opened here, so there is no function and no hook.
#include "platform/symbols.hpp"

namespace cudaload::platform {

Function symbol_in(void* /*library*/, const char* /*symbol*/) { return nullptr; }
void keep_own_calls_inside(void* /*library*/) {}
bool has_preloaded_libraries() { return false; }
bool is_exported_by_preloaded(support::Span<const char*> /*symbols*/) { return false; }

struct Symbols::State {};

Symbols::Symbols(void* /*library*/, const char* /*name*/) {}
Symbols::~Symbols() = default;

// NOLINTBEGIN(readability-convert-member-functions-to-static): other systems need the object.
Function Symbols::own(const char* /*symbol*/) const { return nullptr; }
bool Symbols::may_export(const char* /*symbol*/) const { return false; }
bool Symbols::is_cudaload() const { return false; }

Functions Symbols::find(support::Span<const char*> symbols) const {
  return {std::vector<Function>(symbols.size()), {}};
}

std::string Symbols::premature_hook() const { return {}; }
void Symbols::show_to_hooks() const {}
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace cudaload::platform
