// The hooks that a program adds in its own code.
//
// An entry point that has one keeps its thunk. A hook passes a call on by calling that thunk again,
// and each thread tracks which hooks it is inside, so the call then goes to the next older hook.
#pragma once

#include <cudaload/hooks.h>

#include "layers/layer.hpp"

namespace cudaload::layers {

/// Throws `std::bad_alloc`, and has then changed nothing.
cudaload_hook* add_hook(dispatch::Slots& slots, Slot slot, Function function, void* user,
                        void (*release)(void* user));
void remove_hook(cudaload_hook* hook);

/// Steers one call through them. It has to last until the call returns.
class CodeHookedCall {
 public:
  CodeHookedCall() = default;
  ~CodeHookedCall() {
    if (slots_ != nullptr) leave();
  }
  CodeHookedCall(const CodeHookedCall&) = delete;
  CodeHookedCall& operator=(const CodeHookedCall&) = delete;

  /// The hook to call, or null if the call is past them all. A call that a hook passes on gets back
  /// the route that it first came by.
  Function enter(const dispatch::Slots& slots, Slot slot, Route& route) {
    return slots.has_own_hold(slot) ? choose(slots, slot, route) : nullptr;
  }

  /// The innermost call on this thread that is in a hook, or null.
  static const CodeHookedCall* running();
  [[nodiscard]] Function next() const { return slots_->thunk(Route::from_program, slot_); }
  [[nodiscard]] void* user() const;

 private:
  friend void remove_hook(cudaload_hook* hook);

  Function choose(const dispatch::Slots& slots, Slot slot, Route& route);
  void leave() const;
  static void destroy(cudaload_hook* hook);

  const dispatch::Slots* slots_ = nullptr;
  // These are set along with it. Most calls never need them, and are not to pay for them.
  Slot slot_;
  Route route_;
  unsigned generation_;
  cudaload_hook* hook_;  ///< Null once the call is past them all.
  const CodeHookedCall* outer_;
};

}  // namespace cudaload::layers
