/** @file
 *  Graphs: record a stream's work once, and replay it with one call. What the work uses must last
 *  until its final replay is done. Use each graph from one thread at a time. Failures are reported
 *  as error.hpp says.
 */
#pragma once

#include <cudaload/stream.hpp>

// NOLINTBEGIN(modernize-use-nodiscard): an action's result matters only if nothing is thrown.
CUDALOAD_BEGIN_NAMESPACE

class GraphView;

/** An executable graph that someone else owns. It converts to and from `CUgraphExec`. */
class GraphExecView : public HandleView<CUgraphExec> {
 public:
  CUDALOAD_HANDLE_VIEW(GraphExecView, CUgraphExec);

  /** Queues one replay. */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool launch(const StreamView& stream = {},
                                               Caller caller = Caller::here()) const {
    return detail::StreamUse<PerThread>(stream, "launch", caller) &&
           CUDALOAD_CALL(cuGraphLaunch(get(), stream));
  }
  /** Sends it to the device now, so that the first replay does not have to. */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool upload(const StreamView& stream = {},
                                               Caller caller = Caller::here()) const {
    return detail::StreamUse<PerThread>(stream, "upload", caller) &&
           CUDALOAD_CALL(cuGraphUpload(get(), stream));
  }
  /** Gives later replays the arguments, sizes and addresses of `graph`, which costs far less than
   *  instantiating that. It is an error, and nothing changes, if the two differ in more than that.
   */
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool update(const GraphView& graph,
                                               Caller caller = Caller::here()) const;
};

namespace detail {

CUDALOAD_LOCAL inline const char* difference(CUgraphExecUpdateResult why) noexcept {
  switch (why) {
    case CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED:
      return "The graphs differ in the number or order of their operations. Instantiate the new "
             "one.";
    case CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED:
      return "An operation is now of another kind. Instantiate the new graph.";
    default: return "An operation changed in a way that no update can. Instantiate the new graph.";
  }
}

struct GraphExecTraits : OwnerTraits<GraphExecView> {
  static constexpr const char* call = "cuGraphExecDestroy";
  CUDALOAD_LOCAL static CUresult destroy(const View& graph) noexcept {
    return cuGraphExecDestroy(graph);
  }
};

}  // namespace detail

/** Owns an executable graph. It does not need the graph that it was made from. */
class GraphExec : public Owner<GraphExec, detail::GraphExecTraits> {
 public:
  CUDALOAD_OWNER(GraphExec);
  /** Owns nothing. */
  CUDALOAD_LOCAL GraphExec() = default;
};

/** A graph that someone else owns. It converts to and from `CUgraph`. */
class GraphView : public HandleView<CUgraph> {
 public:
  CUDALOAD_HANDLE_VIEW(GraphView, CUgraph);

  /** Makes it executable in the current context, with `CUDA_GRAPH_INSTANTIATE_FLAG_*` flags. */
  [[nodiscard]] CUDALOAD_LOCAL GraphExec instantiate(unsigned long long flags = 0,
                                                     Caller caller = Caller::here()) const {
    CUgraphExec graph = nullptr;
    return GraphExec::adopt(
        CUDALOAD_CALL(cuGraphInstantiateWithFlags(&graph, get(), flags)) ? graph : nullptr, nullptr,
        {}, caller);
  }
  /** How many operations it has. */
  [[nodiscard]] CUDALOAD_LOCAL std::size_t node_count(Caller caller = Caller::here()) const {
    std::size_t count = 0;
    CUDALOAD_CALL(cuGraphGetNodes(get(), nullptr, &count));
    return count;
  }
};

inline bool GraphExecView::update(const GraphView& graph, Caller caller) const {
#if CUDA_VERSION >= 12000
  CUgraphExecUpdateResultInfo info{};
  const CUresult result = cuGraphExecUpdate(get(), graph, &info);
  const CUgraphExecUpdateResult why = info.result;
#else
  CUgraphNode node = nullptr;
  CUgraphExecUpdateResult why{};
  const CUresult result = cuGraphExecUpdate(get(), graph, &node, &why);
#endif
  return detail::check(
      {"cuGraphExecUpdate", caller.file, caller.line}, result,
      result == CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE ? detail::difference(why) : "");
}

namespace detail {

struct GraphTraits : OwnerTraits<GraphView> {
  static constexpr const char* call = "cuGraphDestroy";
  CUDALOAD_LOCAL static CUresult destroy(const View& graph) noexcept {
    return cuGraphDestroy(graph);
  }
  // A graph is a description in the host's memory, which a reset of the context leaves alone.
  CUDALOAD_LOCAL static CUresult destroy_orphan(const View& graph) noexcept {
    return destroy(graph);
  }
};

// Ends a capture that was given up, so that the stream can be used again.
template <bool PerThread>
struct OpenCapture {
  CUstream stream;
  bool open = true;

  CUDALOAD_LOCAL explicit OpenCapture(CUstream capturing) noexcept : stream(capturing) {}
  OpenCapture(const OpenCapture&) = delete;
  OpenCapture& operator=(const OpenCapture&) = delete;
  CUDALOAD_LOCAL ~OpenCapture() {
    CUgraph graph = nullptr;
    if (open) cudaload_capture_disown(named<PerThread>(stream));
    if (open && cuStreamEndCapture(stream, &graph) == CUDA_SUCCESS) cuGraphDestroy(graph);
    cudaload_capture_catch_up();
  }
};

}  // namespace detail

/** Owns a graph. */
class Graph : public Owner<Graph, detail::GraphTraits> {
 public:
  CUDALOAD_OWNER(Graph);
  /** Owns nothing. */
  CUDALOAD_LOCAL Graph() = default;

  /** Calls `work()` and records, instead of running, what it queues on the stream. If `work` throws
   *  or returns false, there is no graph and the stream is as before.
   *
   *  Until it ends, no thread can use the legacy default stream, unless this stream has
   *  `CU_STREAM_NON_BLOCKING`. Work for that stream, a blocking copy() or fill() included, is then
   *  an error that leaves the capture whole, and the capture first waits up to a second for such
   *  calls that are under way. With that flag, a blocking call works if `mode` lets its thread
   *  wait, and else fails both.
   *
   *  A pooled buffer from before the capture that ends during it is freed after it. One that is
   *  allocated during it must end during it too.
   */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename Work>
  [[nodiscard]] CUDALOAD_LOCAL static Graph capture(
      const StreamView& stream, Work&& work,
      CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL,
      Caller caller = Caller::here()) {
    if (!detail::usable(stream, "capture", caller)) return {};
    const int begun = cudaload_capture_begin(detail::named<PerThread>(stream), mode);
    if (!detail::check({begun, "cuStreamBeginCapture"}, caller)) return {};
    detail::OpenCapture<PerThread> capturing(stream);
    if constexpr (std::is_same_v<decltype(work()), bool>) {
      if (!work()) return {};
    } else {
      work();
    }
    if (cudaload_capture_disown(detail::named<PerThread>(stream)) != 0) {
      CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "capture",
                      "A pooled buffer from the capture is still alive at its end, so no replay "
                      "would free it. ",
                      "End it in the capture, allocate it before, or release() it.");
      return {};
    }
    CUgraph graph = nullptr;
    capturing.open = false;
    return adopt(CUDALOAD_CALL(cuStreamEndCapture(stream, &graph)) ? graph : nullptr, nullptr, {},
                 caller);
  }
};

CUDALOAD_END_NAMESPACE
// NOLINTEND(modernize-use-nodiscard)
