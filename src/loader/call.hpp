// What a call does when it arrives at a thunk.
#pragma once

#include "layers/hooks.hpp"
#include "loader/library.hpp"

namespace cudaload::loader {

/// Loads the library if nothing has. It has to last until the call returns.
class Call {
 public:
  Call(Library& library, dispatch::Slot slot, dispatch::Route route) noexcept;

  /// The function to call; if it is null, the call returns result().
  [[nodiscard]] dispatch::Function function() const { return function_; }
  [[nodiscard]] int result() const { return result_; }

 private:
  void refuse(const Library& library, const Binding& binding, dispatch::Slot slot) noexcept;

  dispatch::Function function_ = nullptr;
  int result_ = 0;
  layers::HookedCall hooked_;
};

}  // namespace cudaload::loader
