/** @file
 *  Graphs: record a stream's work once, and replay it with one call. What the work uses must last
 *  until its final replay is done. Use each graph from one thread at a time. Failures are reported
 *  as error.hpp says.
 */
#pragma once

#include <cudaload/stream.hpp>

// NOLINTBEGIN(modernize-use-nodiscard): an action's result matters only if nothing is thrown.
CUDALOAD_BEGIN_NAMESPACE

/** An executable graph that someone else owns. It converts to and from `CUgraphExec`. */
class GraphExecView : public HandleView<CUgraphExec> {
 public:
  using HandleView::HandleView;
  CUDALOAD_NO_VIEW_OF_TEMPORARY(GraphExecView);
  GraphExecView() = default;

  /** Queues one replay. */
  template <bool = CUDALOAD_PER_THREAD_STREAM>
  bool launch(const StreamView& stream = {}) const {
    return CUDALOAD_CHECK(cuGraphLaunch(get(), stream));
  }
  /** Sends it to the device now, so that the first replay does not have to. */
  template <bool = CUDALOAD_PER_THREAD_STREAM>
  bool upload(const StreamView& stream = {}) const {
    return CUDALOAD_CHECK(cuGraphUpload(get(), stream));
  }
};

namespace detail {

struct GraphExecTraits : OwnerTraits<GraphExecView> {
  static constexpr const char* call = "cuGraphExecDestroy";
  static CUresult destroy(const View& graph) noexcept { return cuGraphExecDestroy(graph); }
};

}  // namespace detail

/** Owns an executable graph. It does not need the graph that it was made from. */
class GraphExec : public Owner<GraphExec, detail::GraphExecTraits> {
 public:
  using Owner::Owner;
};

/** A graph that someone else owns. It converts to and from `CUgraph`. */
class GraphView : public HandleView<CUgraph> {
 public:
  using HandleView::HandleView;
  CUDALOAD_NO_VIEW_OF_TEMPORARY(GraphView);
  GraphView() = default;

  /** Makes it executable in the current context, with `CUDA_GRAPH_INSTANTIATE_FLAG_*` flags. */
  [[nodiscard]] GraphExec instantiate(unsigned long long flags = 0) const {
    CUgraphExec graph = nullptr;
    return GraphExec::adopt(
        CUDALOAD_CHECK(cuGraphInstantiateWithFlags(&graph, get(), flags)) ? graph : nullptr);
  }
  /** How many operations it has. */
  [[nodiscard]] std::size_t node_count() const {
    std::size_t count = 0;
    CUDALOAD_CHECK(cuGraphGetNodes(get(), nullptr, &count));
    return count;
  }
};

namespace detail {

struct GraphTraits : OwnerTraits<GraphView> {
  static constexpr const char* call = "cuGraphDestroy";
  static CUresult destroy(const View& graph) noexcept { return cuGraphDestroy(graph); }
  // A graph is a description in the host's memory, which a reset of the context leaves alone.
  static CUresult destroy_orphan(const View& graph) noexcept { return destroy(graph); }
};

// Ends a capture that was given up, so that the stream can be used again.
template <bool>
struct OpenCapture {
  CUstream stream;
  bool open = true;

  explicit OpenCapture(CUstream capturing) noexcept : stream(capturing) {}
  OpenCapture(const OpenCapture&) = delete;
  OpenCapture& operator=(const OpenCapture&) = delete;
  ~OpenCapture() {
    CUgraph graph = nullptr;
    if (open && cuStreamEndCapture(stream, &graph) == CUDA_SUCCESS) cuGraphDestroy(graph);
  }
};

}  // namespace detail

/** Owns a graph. */
class Graph : public Owner<Graph, detail::GraphTraits> {
 public:
  using Owner::Owner;

  /** Calls `work()` and records, instead of running, what it queues on the stream. If `work` throws
   *  or returns false, there is no graph and the stream is as before. The default mode leaves other
   *  threads free to allocate and wait.
   */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename Work>
  [[nodiscard]] static Graph capture(
      const StreamView& stream, Work&& work,
      CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL) {
    if (!CUDALOAD_CHECK(cuStreamBeginCapture(stream, mode))) return {};
    detail::OpenCapture<PerThread> capturing(stream);
    if constexpr (std::is_same_v<decltype(work()), bool>) {
      if (!work()) return {};
    } else {
      work();
    }
    CUgraph graph = nullptr;
    capturing.open = false;
    return adopt(CUDALOAD_CHECK(cuStreamEndCapture(stream, &graph)) ? graph : nullptr);
  }
};

CUDALOAD_END_NAMESPACE
// NOLINTEND(modernize-use-nodiscard)
