// Keeps blocking calls apart from the start of a capture. The driver can crash if one thread uses
// the legacy default stream just as another begins to capture a stream that it waits for.
#pragma once

namespace cudaload::runtime {

/// These two bracket a blocking call, with its test for a capture. They may nest.
void enter_blocking_call();
void leave_blocking_call();

/// Gives the driver's result.
int begin_capture(void* stream, unsigned mode);

}  // namespace cudaload::runtime
