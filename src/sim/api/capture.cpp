// The capture of a stream's work as a graph.
#include "sim/model/capture.hpp"

#include "sim/api/define.hpp"
#include "sim/model/lifetime.hpp"

namespace cudaload::sim::api {
namespace {

CUstreamCaptureMode mode_of(Call& call, unsigned mode) {
  call.require(mode <= CU_STREAM_CAPTURE_MODE_RELAXED, "there is no such mode of capture.");
  return static_cast<CUstreamCaptureMode>(mode);
}

}  // namespace

CUDALOAD_MODEL(cuStreamBeginCapture_v2, Call& call, CUstream stream, unsigned mode) {
  begin_capture(call, call.any_stream(stream), mode_of(call, mode));
}

CUDALOAD_MODEL(cuStreamBeginCapture, Call& call, CUstream stream) {
  model_cuStreamBeginCapture_v2(call, stream, CU_STREAM_CAPTURE_MODE_RELAXED);
}

CUDALOAD_RELEASE(cuStreamEndCapture, capture, Call& call, CUstream handle, CUgraph* out) {
  const Ref<Stream> stream = call.any_stream(handle);
  put(out, nullptr);
  const Ref<Graph> graph = end_capture(call, stream);
  if (out != nullptr) return put_handle(*out, *graph);
  end(call.state, graph, call.site.name);
}

CUDALOAD_MODEL(cuThreadExchangeStreamCaptureMode, Call& call, unsigned* mode) {
  *mode = std::exchange(this_thread().capture_mode, mode_of(call, call.at(mode)));
}

// Asking is no finding, and spoils nothing.
CUDALOAD_MODEL(cuStreamGetCaptureInfo_v2, Call& call, CUstream handle, int* out, cuuint64_t* id,
               CUgraph* graph, const CUgraphNode** frontier, std::size_t* count) {
  const Ref<Stream> stream = call.any_stream(handle);
  int& status = call.at(out);
  if (capture_behind(call.state, *stream) != nullptr)
    throw Failure{CUDA_ERROR_STREAM_CAPTURE_IMPLICIT};
  const Capture* capture = stream->capture.get();
  status = capture == nullptr    ? CU_STREAM_CAPTURE_STATUS_NONE
           : capture->is_spoiled ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                 : CU_STREAM_CAPTURE_STATUS_ACTIVE;
  if (status != CU_STREAM_CAPTURE_STATUS_ACTIVE) return;
  put(id, capture->id);
  if (graph != nullptr) put_handle(*graph, *capture->graph);
  put(count, stream->frontier.size());
  if (frontier == nullptr) return;
  stream->shown_frontier.clear();
  for (const auto& [number, node] : stream->frontier)
    put_handle(stream->shown_frontier.emplace_back(), *node);
  *frontier = stream->shown_frontier.data();
}

CUDALOAD_MODEL(cuStreamGetCaptureInfo, Call& call, CUstream stream, int* status, cuuint64_t* id) {
  model_cuStreamGetCaptureInfo_v2(call, stream, status, id, nullptr, nullptr, nullptr);
}

CUDALOAD_MODEL(cuStreamIsCapturing, Call& call, CUstream stream, int* status) {
  model_cuStreamGetCaptureInfo(call, stream, status, nullptr);
}

CUDALOAD_MODEL(cuStreamUpdateCaptureDependencies, Call& call, CUstream handle,
               const CUgraphNode* list, std::size_t count, unsigned flags) {
  const Ref<Stream> stream = call.stream(handle);
  call.require_flags(flags, CU_STREAM_SET_CAPTURE_DEPENDENCIES);
  call.require(stream->capture != nullptr, "the stream is not being captured.",
               CUDA_ERROR_ILLEGAL_STATE);
  Nodes nodes = nodes_of(call, *stream->capture->graph, list, count);
  if (flags == CU_STREAM_ADD_CAPTURE_DEPENDENCIES) nodes.merge(stream->frontier);
  stream->frontier = std::move(nodes);
}

}  // namespace cudaload::sim::api
