// The one way into a stream.
#pragma once

#include "sim/model/queue.hpp"

namespace cudaload::sim::model {

/// Adds work to a stream, and returns the point just after it. If the stream is being captured, the
/// work goes to the graph instead.
Mark submit(Call& call, const Ref<Stream>& stream, Work work);

/// The same for a call that then waits for the work, which no capture allows.
void submit_and_wait(Call& call, const Ref<Stream>& stream, Work work);

/// What new work in the stream comes after: its own, and that of the streams it blocks with.
Marks ahead_of(const State& state, const Stream& stream);

}  // namespace cudaload::sim::model
