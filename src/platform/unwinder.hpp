#pragma once

#ifdef __ELF__
#include <unwind.h>
#endif

namespace cudaload::platform {

/// Lets a program's exception, or the cancellation of a thread, pass through this module's frames.
/// The shared library has its own copy of GCC's unwinder, which aborts if another copy calls on it
/// before it has ever run.
inline void prepare_unwinder() {
#ifdef __ELF__
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_END_OF_STACK; }, nullptr);
#endif
}

}  // namespace cudaload::platform
