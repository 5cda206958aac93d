// Keeps calls on the legacy default stream apart from the start of a capture. The driver can crash
// if one thread uses that stream just as another begins to capture a stream that it waits for.
#pragma once

namespace cudaload::runtime {

/// These two bracket such a call, with its test for a capture, in the current context. The second
/// takes what the first gave. They may nest.
unsigned enter_legacy_call();
void leave_legacy_call(unsigned ticket);

/// Gives the driver's result.
int begin_capture(void* stream, unsigned mode);

}  // namespace cudaload::runtime
