// The capture of streams: the same results on the simulator and on a GPU.
#include <functional>
#include <thread>

#include "sim/support.hpp"

using namespace test;

namespace {

CUstreamCaptureStatus status_of(CUstream stream) {
  CUstreamCaptureStatus status{};
  OK(cuStreamIsCapturing(stream, &status));
  return status;
}

struct Ending {
  CUresult call;
  CUresult end;

  bool operator==(const Ending& other) const { return call == other.call && end == other.end; }
};

std::ostream& operator<<(std::ostream& out, const Ending& ending) {
  return out << "the call gives " << ending.call << ", and the end " << ending.end;
}

constexpr Ending allowed{CUDA_SUCCESS, CUDA_SUCCESS};
constexpr Ending spoils(CUresult code = CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) {
  return {code, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED};
}

using Step = std::function<CUresult(CUstream)>;

Ending during_capture(const Step& step, CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL,
                      unsigned flags = CU_STREAM_NON_BLOCKING) {
  CUstream stream = new_stream(flags);
  OK(cuStreamBeginCapture(stream, mode));
  const CUresult result = step(stream);
  CUgraph graph = nullptr;
  const CUresult end = cuStreamEndCapture(stream, &graph);
  CHECK((graph != nullptr) == (end == CUDA_SUCCESS));
  return {result, end};
}

Step on_another_thread(const Step& step) {
  return [step, context = get(cuCtxGetCurrent)](CUstream stream) {
    return std::async(std::launch::async,
                      [&] {
                        cuCtxSetCurrent(context);
                        return step(stream);
                      })
        .get();
  };
}

}  // namespace

CONFORMS("Captured work runs only when its graph is launched, and each time") {
  CUstream stream = new_stream();
  CUfunction function = kernel("scale");
  const CUdeviceptr data = filled(4, 1);
  auto* result = static_cast<unsigned*>(get(cuMemAllocHost, 16));
  int calls = 0;
  CUgraph graph = capture(stream, [&] {
    CHECK(status_of(stream) == CU_STREAM_CAPTURE_STATUS_ACTIVE);
    OK(scale(function, data, 4, stream));
    OK(cuMemcpyDtoHAsync(result, data, 16, stream));
    OK(cuLaunchHostFunc(
        stream, [](void* own) { ++*static_cast<int*>(own); }, &calls));
  });
  CHECK(status_of(stream) == CU_STREAM_CAPTURE_STATUS_NONE);
  CHECK(nodes_of(graph).size() == 3);
  CHECK(download(data, 4) == Numbers(4, 1));
  CUgraphExec executable = instantiate(graph);
  OK(cuGraphDestroy(graph));
  OK(cuGraphLaunch(executable, stream));
  replay(executable, stream);
  CHECK(Numbers(result, result + 4) == Numbers(4, 22));
  CHECK(calls == 2);
}

CONFORMS("A captured copy reads pageable memory at the launch") {
  CUstream stream = new_stream();
  const CUdeviceptr data = filled(1, 0);
  unsigned value = 1;
  CUgraphExec graph =
      instantiate(capture(stream, [&] { OK(cuMemcpyHtoDAsync(data, &value, 4, stream)); }));
  value = 2;
  replay(graph, stream);
  CHECK(download(data, 1) == Numbers{2});
}

CONFORMS("Events fork a capture and join it") {
  CUstream stream = new_stream();
  CUstream side = new_stream();
  CUfunction function = kernel("scale");
  const CUdeviceptr data = filled(2, 0);
  CUgraph graph = capture(stream, [&] {
    OK(cuMemsetD32Async(data, 1, 2, stream));
    chain(stream, side);
    CHECK(status_of(side) == CU_STREAM_CAPTURE_STATUS_ACTIVE);
    OK(scale(function, data, 1, stream));
    OK(cuMemsetD32Async(data + 4, 2, 1, side));
    chain(side, stream);
    OK(scale(function, data, 2, stream));
  });
  CHECK(status_of(side) == CU_STREAM_CAPTURE_STATUS_NONE);
  std::size_t roots = 0;
  OK(cuGraphGetRootNodes(graph, nullptr, &roots));
  CHECK(roots == 1);
  CHECK(nodes_of(graph).size() == 4);
  replay(instantiate(graph), stream);
  CHECK(download(data, 2) == Numbers{22, 10});
}

CONFORMS("What waits for a captured stream spoils the capture in every mode") {
  CUevent event = new_event();
  CUgraphExec other = instantiate(get(cuGraphCreate, 0));
  const auto recorded = [&](CUresult (*ask)(CUevent)) -> Step {
    return [=](CUstream stream) { return cuEventRecord(event, stream), ask(event); };
  };
  for (const auto mode : {CU_STREAM_CAPTURE_MODE_GLOBAL, CU_STREAM_CAPTURE_MODE_RELAXED}) {
    CHECK(during_capture(cuStreamSynchronize, mode) == spoils());
    CHECK(during_capture(cuStreamQuery, mode) == spoils());
    CHECK(during_capture([](CUstream) { return cuCtxSynchronize(); }, mode) == spoils());
    CHECK(during_capture([&](CUstream own) { return cuGraphLaunch(other, own); }, mode) ==
          spoils());
    CHECK(during_capture(recorded(cuEventQuery), mode) == spoils(CUDA_ERROR_CAPTURED_EVENT));
    CHECK(during_capture(recorded(cuEventSynchronize), mode) == spoils(CUDA_ERROR_CAPTURED_EVENT));
  }
  GIVES(INVALID_VALUE, cuEventQuery(event));
  OK(cuEventRecord(event, nullptr));
  OK(cuEventSynchronize(event));
}

CONFORMS("The modes say which threads may make calls that could wait for the device") {
  CUstream other = new_stream();
  CUdeviceptr data = 0;
  CUarray array = nullptr;
  const CUDA_ARRAY_DESCRIPTOR shape{4, 4, CU_AD_FORMAT_FLOAT, 1};
  std::vector<CUarray> arrays(6);
  for (CUarray& each : arrays) each = get(cuArrayCreate, &shape);
  const std::vector<Step> steps{
      [&](CUstream) { return cuMemAlloc(&data, 64); },
      [&](CUstream) { return cuMemAllocAsync(&data, 64, other); },
      [&](CUstream) { return cuStreamSynchronize(other); },
      [&](CUstream) { return cuModuleUnload(get(cuModuleLoadData, ptx)); },
      [&](CUstream) { return cuArrayCreate(&array, &shape); },
      [&](CUstream) {
        const CUresult result = cuArrayDestroy(arrays.back());
        arrays.pop_back();
        return result;
      }};
  for (const Step& step : steps) {
    CHECK(during_capture(step) == spoils());
    CHECK(during_capture(step, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL) == spoils());
    CHECK(during_capture(step, CU_STREAM_CAPTURE_MODE_RELAXED) == allowed);
    CHECK(during_capture(on_another_thread(step)) == spoils());
    CHECK(during_capture(on_another_thread(step), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL) == allowed);
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    OK(cuThreadExchangeStreamCaptureMode(&mode));
    CHECK(mode == CU_STREAM_CAPTURE_MODE_GLOBAL);
    CHECK(during_capture(step) == allowed);
    OK(cuThreadExchangeStreamCaptureMode(&mode));
  }
}

CONFORMS("The legacy stream cannot be used while a blocking stream is captured") {
  const CUdeviceptr data = allocate(4);
  const Step fill = [&](CUstream) { return cuMemsetD8(data, 0, 4); };
  const Step ask = [](CUstream) {
    CUstreamCaptureStatus status{};
    return cuStreamIsCapturing(CU_STREAM_LEGACY, &status);
  };
  constexpr auto mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  CHECK(during_capture(fill, mode) == allowed);
  CHECK(during_capture(fill, mode, 0) == spoils(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT));
  CHECK(during_capture(ask, mode, 0) == Ending{CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, CUDA_SUCCESS});
  GIVES(STREAM_CAPTURE_UNSUPPORTED, cuStreamBeginCapture(CU_STREAM_LEGACY, mode));
}

CONFORMS("A capture has no edge to other work, and no loose end") {
  CUstream side = new_stream();
  CUevent outside = new_event();
  const CUdeviceptr data = allocate(4);
  OK(cuEventRecord(outside, side));
  CUgraph graph = nullptr;
  CHECK(during_capture([&](CUstream own) { return cuStreamWaitEvent(own, outside, 0); }) ==
        spoils(CUDA_ERROR_STREAM_CAPTURE_ISOLATION));
  CHECK(during_capture([&](CUstream own) {
          return cuStreamWaitEvent(own, outside, CU_EVENT_WAIT_EXTERNAL);
        }) == allowed);
  CHECK(during_capture([&](CUstream own) {
          return chain(own, side), cuMemsetD8Async(data, 0, 4, side);
        }) == Ending{CUDA_SUCCESS, CUDA_ERROR_STREAM_CAPTURE_UNJOINED});
  CHECK(during_capture([&](CUstream own) {
          return chain(own, side), cuStreamEndCapture(side, &graph);
        }) == spoils(CUDA_ERROR_STREAM_CAPTURE_UNMATCHED));
  OK(cuStreamBeginCapture(side, CU_STREAM_CAPTURE_MODE_RELAXED));
  OK(cuEventRecord(outside, side));
  CHECK(during_capture([&](CUstream own) { return cuStreamWaitEvent(own, outside, 0); }) ==
        spoils(CUDA_ERROR_STREAM_CAPTURE_MERGE));
  GIVES(STREAM_CAPTURE_INVALIDATED, cuStreamEndCapture(side, &graph));
}

CONFORMS("A capture begins and ends once, on one thread") {
  CUgraph graph = nullptr;
  GIVES(ILLEGAL_STATE, cuStreamEndCapture(new_stream(), &graph));
  CHECK(during_capture([](CUstream own) {
          return cuStreamBeginCapture(own, CU_STREAM_CAPTURE_MODE_GLOBAL);
        }) == Ending{CUDA_ERROR_ILLEGAL_STATE, CUDA_SUCCESS});
  CHECK(during_capture(on_another_thread([&](CUstream own) {
          return cuStreamEndCapture(own, &graph);
        })) == Ending{CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, CUDA_ERROR_ILLEGAL_STATE});
  CUfunction function = kernel("small");
  CHECK(during_capture([&](CUstream own) { return launch(function, 5000, own); }) ==
        spoils(CUDA_ERROR_INVALID_VALUE));
  CHECK(during_capture([&](CUstream own) {
          return cuStreamQuery(own), launch(function, 1, own);
        }) == spoils(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED));
}

CONFORMS("A graph's memory is there from its launch until it is freed") {
  CUstream stream = new_stream();
  CUfunction function = kernel("scale");
  CUdeviceptr kept = 0;
  CUgraph graph = capture(stream, [&] {
    const CUdeviceptr scratch = get(cuMemAllocAsync, 8, stream);
    kept = get(cuMemAllocAsync, 8, stream);
    OK(cuMemsetD32Async(scratch, 1, 2, stream));
    OK(scale(function, scratch, 2, stream));
    OK(cuMemcpyDtoDAsync(kept, scratch, 8, stream));
    OK(cuMemFreeAsync(scratch, stream));
  });
  CUgraph copy = nullptr;
  GIVES(NOT_SUPPORTED, cuGraphClone(&copy, graph));
  GIVES(INVALID_VALUE, cuMemFree(kept));
  CUgraphExec executable = instantiate(graph);
  CUgraphExec second = nullptr;
  GIVES(NOT_SUPPORTED, cuGraphInstantiateWithFlags(&second, graph, 0));
  replay(executable, stream);
  GIVES(INVALID_VALUE, cuGraphLaunch(executable, stream));
  OK(cuMemFreeAsync(kept, stream));
  replay(executable, stream);
  OK(cuMemFree(kept));
  OK(cuGraphExecDestroy(executable));

  executable = instantiate(graph, CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
  replay(executable, stream);
  replay(executable, stream);
  OK(cuGraphExecDestroy(executable));
  OK(cuGraphDestroy(graph));
  CHECK(download(kept, 2) == Numbers(2, 8));
  OK(cuMemFree(kept));
}
