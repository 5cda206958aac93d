// Preloaded hooks, as the lowest layer.
//
// A hook passes a call on to whatever it takes for the real function, and with the shared library
// that can be our forwarder. So each thread tracks which hooks it is inside, and a call that comes
// back for one of those goes to the library.
#pragma once

#include "layers/layer.hpp"

namespace cudaload::layers {

Table hooks(const Table& below, const Loaded& library);

/// Steers one call of an entry point that has a hook. It has to last until the call returns.
class HookedCall {
 public:
  HookedCall() = default;
  ~HookedCall() {
    if (symbol_ != nullptr) leave();
  }
  HookedCall(const HookedCall&) = delete;
  HookedCall& operator=(const HookedCall&) = delete;

  /// Whether the call has been down the layers already, and is now going to the hook or through it.
  static bool has_passed(const platform::Symbol& symbol, Route route);

  /// The function to call: the hook, the library's own, or `top`, which starts down the layers.
  Function steer(const platform::Symbol& symbol, Route route, Function top);

 private:
  static bool is_inside(const platform::Symbol& symbol);
  void leave() const;

  const platform::Symbol* symbol_ = nullptr;
  const HookedCall* outer_ = nullptr;
};

}  // namespace cudaload::layers
