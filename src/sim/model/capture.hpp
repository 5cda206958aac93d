// Streams whose work goes into a graph, and what is forbidden meanwhile.
#pragma once

#include "sim/model/graph.hpp"

namespace cudaload::sim::model {

struct Capture {
  std::uint64_t id;
  Ref<Graph> graph;
  CUstreamCaptureMode mode;
  std::uint64_t thread;
  std::vector<Ref<Stream>> streams;  ///< The first began it. None are left once it has ended.
  bool is_spoiled = false;
};

void begin_capture(Call& call, const Ref<Stream>& stream, CUstreamCaptureMode mode);

/// The graph. The capture is over even if this ends the call, unless it is of another stream.
Ref<Graph> end_capture(Call& call, const Ref<Stream>& stream);

/// Takes the work if the stream is being captured, or joins a capture by it.
bool capture(Call& call, const Ref<Stream>& stream, Work& work);

/// A capture of a stream that this one would wait for as the legacy stream, or null.
Capture* capture_behind(const State& state, const Stream& stream);

/// Each of these spoils the captures that forbid the call, and then ends it.
void forbid_in_capture(Call& call, const Stream& stream);
void forbid_in_capture(Call& call, const Event& event);
void forbid_in_capture(Call& call, const Context& context);
void forbid_implied_wait(Call& call, const Stream& stream);
/// For a call that may wait for the device, which the capture's and the thread's modes can allow.
void forbid_unless_relaxed(Call& call);

/// Ends the capture that a stream began, with no graph, as an end that fails does on a GPU.
void drop_capture(State& state, Handle stream, const char* call);

/// What becomes of a capture when one of its streams, or its graph, ends.
void leave_capture(State& state, Stream& stream, const char* call);
void abandon_capture(State& state, const Graph& graph);

}  // namespace cudaload::sim::model
