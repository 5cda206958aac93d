// A thunk has an entry point's type, and asks at each call what to do. It stands wherever the
// answer is not simply a function: before the load, for what is missing, and around hooks.
#pragma once

#include <type_traits>

#include "dispatch/slots.hpp"

namespace cudaload::dispatch {
// Thunks that several files may share get a section each, which is more than one of Windows' object
// files can hold.
#ifdef CUDALOAD_ONE_FILE
namespace {
#endif

/// `Call(library, slot, route)` gives a `function()` to call or, if that is null, a `result()`. A
/// `wrapper()` comes before both. It lasts until the function returns.
template <typename Call, auto& library, typename Result, typename... Parameters>
[[gnu::noinline]] Result call_as_told(Parameters... arguments, Slot slot, Route route) {
  const Call call(library, slot, route);
  if (call.wrapper() != nullptr) {
    using Wrapper = Result (*)(Parameters..., decltype(call.passage()));
    return reinterpret_cast<Wrapper>(call.wrapper())(arguments..., call.passage());
  }
  if (call.function() != nullptr) {
    return reinterpret_cast<Result (*)(Parameters...)>(call.function())(arguments...);
  }
  if constexpr (std::is_integral_v<Result>) {
    return static_cast<Result>(call.result());
  } else {
    return Result();
  }
}

template <typename Call, auto& library, Slot slot, typename Type>
struct Thunks;

template <typename Call, auto& library, Slot slot, typename Result, typename... Parameters>
struct Thunks<Call, library, slot, const Entry<Result(Parameters...)>> {
  template <Route route>
  static Result enter(Parameters... arguments) {
    return call_as_told<Call, library, Result, Parameters...>(arguments..., slot, route);
  }

  static Function on(Route route) {
    if (route == Route::from_program)
      return reinterpret_cast<Function>(&enter<Route::from_program>);
    if (route == Route::past_hook) return reinterpret_cast<Function>(&enter<Route::past_hook>);
    return reinterpret_cast<Function>(&enter<Route::to_hook>);
  }
};

#ifdef CUDALOAD_ONE_FILE
}  // namespace
#endif
}  // namespace cudaload::dispatch
