// What a call does when it arrives at a thunk.
#pragma once

#include "layers/code_hooks.hpp"
#include "layers/hooks.hpp"
#include "layers/observer_interface.hpp"
#include "loader/library.hpp"

namespace cudaload::loader {

/// Loads the library if nothing has. It has to last until the call returns.
class Call {
 public:
  Call(Library& library, dispatch::Slot slot, dispatch::Route route) noexcept;

  /// The function to call; if it is null, the call returns result().
  [[nodiscard]] dispatch::Function function() const { return passage_.next; }
  [[nodiscard]] int result() const { return passage_.refusal; }

  /// If this is not null, it gets the call, with passage() as a last argument, and does the rest.
  [[nodiscard]] dispatch::Function wrapper() const { return wrapper_; }
  [[nodiscard]] const layers::Passage* passage() const { return &passage_; }

 private:
  void refuse(const Library& library, const Binding& binding, dispatch::Slot slot) noexcept;

  dispatch::Function wrapper_ = nullptr;
  layers::Passage passage_{};
  layers::CodeHookedCall code_hooked_;
  layers::HookedCall hooked_;
};

}  // namespace cudaload::loader
