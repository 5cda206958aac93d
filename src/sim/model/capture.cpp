#include "sim/model/capture.hpp"

#include <algorithm>

#include "sim/model/lifetime.hpp"

namespace cudaload::sim::model {
namespace {

[[noreturn]] void refuse(Call& call, CUresult code, std::string_view why) {
  call.violation(code, CUDALOAD_SIM_BAD_CAPTURE, why);
}

[[noreturn]] void refuse_and_spoil(Call& call, Capture& capture, CUresult code,
                                   std::string_view why) {
  capture.is_spoiled = true;
  refuse(call, code,
         compose("{} That spoils the capture of {}.", why, name_of(*capture.streams.front())));
}

template <typename Forbids>
void forbid(Call& call, CUresult code, const char* why, Forbids forbids) {
  Capture* first = nullptr;
  for (const auto& [graph, capture] : call.state.captures) {
    if (!forbids(*capture)) continue;
    capture->is_spoiled = true;
    if (first == nullptr) first = capture.get();
  }
  if (first != nullptr) refuse_and_spoil(call, *first, code, why);
}

template <typename Wanted>
bool has_stream(const Capture& capture, Wanted wanted) {
  return std::any_of(capture.streams.begin(), capture.streams.end(),
                     [&](const Ref<Stream>& stream) { return wanted(*stream); });
}

bool blocks(const Capture& capture, const Stream& legacy) {
  return legacy.is_legacy && has_stream(capture, [&](const Stream& stream) {
           return stream.context == legacy.context && stream.is_blocking();
         });
}

void enlist(const Ref<Capture>& capture, const Ref<Stream>& stream) {
  capture->streams.push_back(stream);
  stream->capture = capture;
}

void require_open(Call& call, const Event& event) {
  if (!event.capture || !event.capture->streams.empty()) return;
  refuse(call, CUDA_ERROR_INVALID_VALUE,
         compose("{} was last recorded in a capture, which has ended.", event));
}

// It goes through the shorter of the two lists.
void drop_dependencies(Nodes& nodes, const Node& node) {
  if (node.dependencies.size() < nodes.size()) {
    for (const auto& [id, earlier] : node.dependencies) nodes.erase(id);
    return;
  }
  for (auto at = nodes.begin(); at != nodes.end();)
    at = node.dependencies.count(at->first) != 0 ? nodes.erase(at) : std::next(at);
}

void join(Call& call, const Ref<Stream>& stream, const Event& event) {
  if (stream->capture && event.capture && event.capture->streams.empty())
    stream->capture->is_spoiled = true;
  require_open(call, event);
  if (!event.capture) {
    if (!event.time) return;
    refuse_and_spoil(call, *stream->capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION,
                     compose("{} was recorded outside the capture.", event));
  }
  if (stream->is_legacy) {
    refuse_and_spoil(call, *event.capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
                     "the legacy stream cannot join a capture.");
  }
  if (!stream->capture) enlist(event.capture, stream);
  if (stream->capture != event.capture) {
    event.capture->is_spoiled = true;
    refuse_and_spoil(call, *stream->capture, CUDA_ERROR_STREAM_CAPTURE_MERGE,
                     compose("{} belongs to another capture.", event));
  }
  stream->frontier.insert(event.frontier.begin(), event.frontier.end());
  // Otherwise each node would get an edge from every earlier one that has ever been joined.
  for (const auto& [id, node] : event.frontier) {
    drop_dependencies(stream->frontier, *node);
  }
}

// A stream with work that the first has not waited for, or null.
const Stream* unjoined(const Capture& capture) {
  std::set<const Node*> seen;
  std::vector<const Node*> next;
  for (const auto& [id, node] : capture.streams.front()->frontier) next.push_back(node.get());
  while (!next.empty()) {
    const Node* node = next.back();
    next.pop_back();
    if (!seen.insert(node).second) continue;
    for (const auto& [id, earlier] : node->dependencies) next.push_back(earlier);
  }
  for (const Ref<Stream>& stream : capture.streams) {
    for (const auto& [id, node] : stream->frontier) {
      if (seen.count(node.get()) == 0) return stream.get();
    }
  }
  return nullptr;
}

void check_end(Call& call, const Capture& capture) {
  if (capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED && capture.thread != thread_id(call.state))
    refuse(call, CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, "another thread began the capture.");
  // The call that spoiled it has left a finding.
  if (capture.is_spoiled) throw Failure{CUDA_ERROR_STREAM_CAPTURE_INVALIDATED};
  if (const Stream* stream = unjoined(capture)) {
    refuse(call, CUDA_ERROR_STREAM_CAPTURE_UNJOINED,
           compose("{} has not waited for all the work of {}.", name_of(*capture.streams.front()),
                   name_of(*stream)));
  }
}

}  // namespace

void begin_capture(Call& call, const Ref<Stream>& stream, CUstreamCaptureMode mode) {
  if (stream->is_legacy)
    refuse(call, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "the legacy stream cannot be captured.");
  if (stream->capture) {
    refuse(call, CUDA_ERROR_ILLEGAL_STATE,
           compose("{} is being captured already.", name_of(*stream)));
  }
  const Ref<Graph> graph = make_graph(call);
  graph->can_leak = false;
  const auto capture =
      std::make_shared<Capture>(Capture{graph->id, graph, mode, thread_id(call.state), {}});
  enlist(capture, stream);
  call.state.captures.emplace(graph->handle, capture);
}

Ref<Graph> end_capture(Call& call, const Ref<Stream>& stream) {
  const Ref<Capture> capture = stream->capture;
  if (!capture) {
    refuse(call, CUDA_ERROR_ILLEGAL_STATE, compose("{} is not being captured.", name_of(*stream)));
  }
  if (capture->streams.front() != stream) {
    refuse_and_spoil(call, *capture, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED,
                     compose("{} did not begin the capture.", name_of(*stream)));
  }
  Ref<Graph> graph = capture->graph;
  try {
    check_end(call, *capture);
  } catch (const Failure&) {
    end(call.state, graph, call.site.name);
    throw;
  }
  abandon_capture(call.state, *graph);
  graph->can_leak = true;
  return graph;
}

bool capture(Call& call, const Ref<Stream>& stream, Work& work) {
  const auto* wait = std::get_if<Wait>(&work);
  const auto* record = std::get_if<Record>(&work);
  const bool is_external =
      (wait != nullptr && wait->is_external) || (record != nullptr && record->is_external);
  if (!stream->capture) {
    call.require(!is_external, "an external event needs a capture.", CUDA_ERROR_ILLEGAL_STATE);
    if (wait == nullptr || !wait->event->capture) return false;
  } else if (stream->capture->is_spoiled) {
    throw Failure{CUDA_ERROR_STREAM_CAPTURE_INVALIDATED};
  }
  if (std::holds_alternative<Callback>(work) || std::holds_alternative<Replay>(work))
    forbid_in_capture(call, *stream);
  if (wait != nullptr && !is_external) {
    join(call, stream, *wait->event);
  } else if (record != nullptr && !is_external) {
    record->event->capture = stream->capture;
    record->event->frontier = stream->frontier;
  } else {
    const Ref<Node> node =
        add_node(call, *stream->capture->graph, stream->frontier, std::move(work));
    stream->frontier = {{node->id, node}};
  }
  return true;
}

Capture* capture_behind(const State& state, const Stream& stream) {
  for (const auto& [graph, capture] : state.captures) {
    if (blocks(*capture, stream)) return capture.get();
  }
  return nullptr;
}

void forbid_in_capture(Call& call, const Stream& stream) {
  if (!stream.capture) return;
  refuse_and_spoil(call, *stream.capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                   "this call cannot be captured.");
}

void forbid_in_capture(Call& call, const Event& event) {
  require_open(call, event);
  if (!event.capture) return;
  refuse_and_spoil(call, *event.capture, CUDA_ERROR_CAPTURED_EVENT,
                   compose("{} was recorded in a capture, so it marks no real work.", event));
}

void forbid_in_capture(Call& call, const Context& context) {
  forbid(call, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
         "it would wait for a stream that is being captured.", [&](const Capture& capture) {
           return has_stream(
               capture, [&](const Stream& stream) { return stream.context.get() == &context; });
         });
}

void forbid_implied_wait(Call& call, const Stream& stream) {
  forbid(call, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
         "the legacy stream would wait for a blocking stream that is being captured.",
         [&](const Capture& capture) { return blocks(capture, stream); });
}

void forbid_unless_relaxed(Call& call) {
  const CUstreamCaptureMode own = this_thread().capture_mode;
  if (own == CU_STREAM_CAPTURE_MODE_RELAXED) return;
  forbid(call, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
         "only the relaxed mode allows this call during a capture.", [&](const Capture& capture) {
           return capture.thread == this_thread().id
                      ? capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED
                      : capture.mode == CU_STREAM_CAPTURE_MODE_GLOBAL && own == capture.mode;
         });
}

void drop_capture(State& state, Handle stream, const char* call) {
  const bool is_default = stream <= number_of(CU_STREAM_PER_THREAD);
  for (const auto& [graph, capture] : state.captures) {
    Stream& first = *capture->streams.front();
    if (is_default ? first.is_default && capture->thread == this_thread().id
                   : first.handle == stream)
      return leave_capture(state, first, call);
  }
}

// Another stream stays in the list, so that its work still has to be joined.
void leave_capture(State& state, Stream& stream, const char* call) {
  if (stream.capture && stream.capture->streams.front().get() == &stream)
    end(state, Ref<Graph>(stream.capture->graph), call);
}

void abandon_capture(State& state, const Graph& graph) {
  const auto entry = state.captures.extract(graph.handle);
  if (!entry) return;
  Capture& capture = *entry.mapped();
  for (const Ref<Stream>& stream : std::exchange(capture.streams, {})) {
    stream->capture.reset();
    stream->frontier.clear();
  }
  capture.graph.reset();
}

}  // namespace cudaload::sim::model
