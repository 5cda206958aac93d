// What a call does when its slot does not lead to the driver.
#pragma once

#include "dispatch/binding.hpp"

namespace cudaload::dispatch {

/// A function to call or, if there is none, the result to return.
struct Target {
  Function function;
  int result;
};

/// Loads the slot's library if nothing has, and says what a call should do.
Target resolve(Slot slot) noexcept;

/// Whether, with no driver, resolve() gives CUDA_ERROR_NOT_INITIALIZED and does nothing else.
constexpr bool fails_plainly(Slot slot, Library library) {
  return library == Library::cuda && slot != Slot::cuInit && slot != Slot::cuDriverGetVersion &&
         slot != Slot::cuGetErrorName && slot != Slot::cuGetErrorString;
}

/// For an adapter that cannot serve its arguments: notes why, and returns CUDA_ERROR_NOT_SUPPORTED.
/// `what` names the thing that needs the native entry point.
int refuse(Slot slot, const char* what) noexcept;

/// Why a library that is loaded does not serve a slot, as a sentence.
std::string explain_missing(const Binding& binding, Slot slot);

/// Explains the last call on this thread that was refused, and forgets it. Null if there was none.
const char* take_last_refusal(int result);

}  // namespace cudaload::dispatch
