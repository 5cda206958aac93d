// Events, and streams that wait for them.
#include "sim/api/define.hpp"
#include "sim/model/capture.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/model/submit.hpp"

namespace cudaload::sim::api {
namespace {

Marks work_of(Call& call, const Event& event) {
  forbid_in_capture(call, event);
  forbid_unless_relaxed(call);
  return {event.mark};
}

}  // namespace

CUDALOAD_MODEL(cuEventCreate, Call& call, CUevent* out, unsigned flags) {
  const Ref<Context> context = call.context();
  CUevent& handle = call.at(out);
  call.require_flags(flags,
                     CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS);
  call.require((flags & CU_EVENT_INTERPROCESS) == 0 || (flags & CU_EVENT_DISABLE_TIMING) != 0,
               "an event for other processes needs CU_EVENT_DISABLE_TIMING.");
  const Ref<Event> event = call.add<Event>(context);
  event->flags = flags;
  put_handle(handle, *event);
}

CUDALOAD_RELEASE(cuEventDestroy_v2, handle, Call& call, CUevent handle) {
  end(call.state, call.get<Event>(handle), call.site.name);
}

CUDALOAD_MODEL(cuEventRecordWithFlags, Call& call, CUevent handle, CUstream stream_handle,
               unsigned flags) {
  const Ref<Event> event = call.get<Event>(handle);
  const Ref<Stream> stream = call.stream(stream_handle);
  call.require_flags(flags, CU_EVENT_RECORD_EXTERNAL);
  call.require_same_context(*event, *stream);
  submit(call, stream, Record{event, flags != 0});
}

CUDALOAD_MODEL(cuEventRecord, Call& call, CUevent event, CUstream stream) {
  model_cuEventRecordWithFlags(call, event, stream, 0);
}

CUDALOAD_MODEL(cuEventQuery, Call& call, CUevent handle) {
  query(call, work_of(call, *call.get<Event>(handle)));
}

CUDALOAD_MODEL(cuEventSynchronize, Call& call, CUevent handle) {
  const Ref<Event> event = call.get<Event>(handle);
  finish(call, *event->context, work_of(call, *event));
  trim_pools(call.state);
}

CUDALOAD_MODEL(cuEventElapsedTime, Call& call, float* out, CUevent from, CUevent to) {
  float& milliseconds = call.at(out);
  const Ref<Event> first = call.get<Event>(from);
  const Ref<Event> last = call.get<Event>(to);
  for (const Event* event : {first.get(), last.get()}) {
    if (event->capture) {
      call.violation(event->capture->graph ? CUDA_ERROR_CAPTURED_EVENT : CUDA_ERROR_INVALID_VALUE,
                     CUDALOAD_SIM_BAD_CAPTURE,
                     compose("{} was last recorded in a capture, so it has no time.", *event));
    }
    if (!event->time || (event->flags & CU_EVENT_DISABLE_TIMING) != 0) {
      call.invalid(
          compose("{}{}", *event, event->time ? " keeps no time." : " has not been recorded."),
          CUDA_ERROR_INVALID_HANDLE);
    }
  }
  call.require_same_context(*first, *last);
  query(call, {first->mark, last->mark});
  if (call.result != CUDA_SUCCESS) return;
  milliseconds = std::chrono::duration<float, std::milli>(*last->time - *first->time).count();
}

CUDALOAD_MODEL(cuEventElapsedTime_v2, Call& call, float* out, CUevent from, CUevent to) {
  model_cuEventElapsedTime(call, out, from, to);
}

CUDALOAD_MODEL(cuStreamWaitEvent, Call& call, CUstream handle, CUevent event, unsigned flags) {
  const Ref<Stream> stream = call.stream(handle);
  call.require_flags(flags, CU_EVENT_WAIT_EXTERNAL);
  submit(call, stream, Wait{call.get<Event>(event), flags != 0});
}

}  // namespace cudaload::sim::api
