// Keeps calls on the legacy default stream apart from the start and the end of a capture. The
// driver can crash if one thread uses that stream just as another begins or ends the capture of a
// stream that it waits for.
#pragma once

namespace cudaload::runtime {

/// These two bracket such a call, with its test for a capture, in the current context. The second
/// takes what the first gave. They may nest.
unsigned enter_legacy_call();
void leave_legacy_call(unsigned ticket);

/// These give the driver's result. The second takes the ticket that the first gave.
int begin_capture(void* stream, unsigned mode, unsigned& ticket);
int end_capture(void* stream, void* graph, unsigned ticket);

}  // namespace cudaload::runtime
