#include "platform/symbols.hpp"

#include "platform/windows/win32.hpp"

namespace cudaload::platform {

Function symbol_in(void* library, const char* symbol) {
  return reinterpret_cast<Function>(GetProcAddress(static_cast<HMODULE>(library), symbol));
}

// A DLL calls its own functions directly.
void keep_own_calls_inside(void* /*library*/) {}

bool has_preloaded_libraries() { return false; }

bool is_exported_by_preloaded(support::Span<const char*> /*symbols*/) { return false; }

struct Symbols::State {
  HMODULE module;
};

Symbols::Symbols(void* library, const char* /*name*/)
    : state_(new State{static_cast<HMODULE>(library)}) {}

Symbols::~Symbols() = default;

Function Symbols::own(const char* symbol) const { return symbol_in(state_->module, symbol); }

bool Symbols::may_export(const char* symbol) const { return own(symbol) != nullptr; }

bool Symbols::is_cudaload() const {
  return own("cudaload_init") != nullptr || own("cudaload_stand_in") != nullptr;
}

// An import names its DLL, so no other module can come before it.
Functions Symbols::find(support::Span<const char*> symbols) const {
  Functions found;
  found.own.reserve(symbols.size());
  for (const char* symbol : symbols) found.own.push_back(symbol != nullptr ? own(symbol) : nullptr);
  return found;
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): other systems need the object.
std::string Symbols::premature_hook() const { return {}; }

void Symbols::show_to_hooks() const {}

}  // namespace cudaload::platform
