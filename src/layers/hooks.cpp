#include "layers/hooks.hpp"

namespace cudaload::layers {
namespace {

thread_local const HookedCall* innermost = nullptr;

}  // namespace

Table hooks(const Table& below, const Loaded& library) {
  if (library.symbols.empty()) return below;
  Table above = below.copy();
  for (Slot slot = 0; slot < above.size(); ++slot) {
    if (library.has_hook(slot)) above.wrap(slot, library.slots->thunk(Route::to_hook, slot));
  }
  return above;
}

bool HookedCall::is_inside(const platform::Symbol& symbol) {
  const HookedCall* call = innermost;
  while (call != nullptr && call->symbol_ != &symbol) call = call->outer_;
  return call != nullptr;
}

bool HookedCall::has_passed(const platform::Symbol& symbol, Route route) {
  return route == Route::to_hook || is_inside(symbol);
}

Function HookedCall::steer(const platform::Symbol& symbol, Route route, Function top) {
  if (is_inside(symbol)) return symbol.own;
  if (route == Route::to_hook || (route == Route::past_hook && symbol.hook_is_exported)) {
    symbol_ = &symbol;
    outer_ = innermost;
    innermost = this;
  }
  return route == Route::to_hook ? symbol.hook : top;
}

void HookedCall::leave() const { innermost = outer_; }

}  // namespace cudaload::layers
