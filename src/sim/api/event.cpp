// Events, and streams that wait for them.
#include "sim/api/define.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/model/queue.hpp"

namespace cudaload::sim::api {

using Clock = std::chrono::steady_clock;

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

CUDALOAD_MODEL(cuEventDestroy_v2, Call& call, CUevent handle) {
  end(call.state, call.get<Event>(handle), call.site.name);
}

CUDALOAD_MODEL(cuEventRecord, Call& call, CUevent handle, CUstream stream_handle) {
  const Ref<Event> event = call.get<Event>(handle);
  const Ref<Stream> stream = call.stream(stream_handle);
  call.require_same_context(*event, *stream);
  const auto time = std::make_shared<Clock::time_point>();
  event->mark = submit(call, stream, Pace::brief, [time](CUresult) { *time = Clock::now(); });
  event->time = time;
}

CUDALOAD_MODEL(cuEventRecordWithFlags, Call& call, CUevent event, CUstream stream, unsigned flags) {
  call.require_flags(flags, CU_EVENT_RECORD_EXTERNAL);
  call.require(flags == 0, "an external event needs a capture.", CUDA_ERROR_ILLEGAL_STATE);
  model_cuEventRecord(call, event, stream);
}

CUDALOAD_MODEL(cuEventQuery, Call& call, CUevent handle) {
  if (!call.get<Event>(handle)->mark.reached()) call.result = CUDA_ERROR_NOT_READY;
}

CUDALOAD_MODEL(cuEventSynchronize, Call& call, CUevent handle) {
  const Ref<Event> event = call.get<Event>(handle);
  finish(call, *event->context, {event->mark});
  trim_pools(call.state);
}

CUDALOAD_MODEL(cuEventElapsedTime, Call& call, float* out, CUevent from, CUevent to) {
  float& milliseconds = call.at(out);
  const Ref<Event> first = call.get<Event>(from);
  const Ref<Event> last = call.get<Event>(to);
  for (const Event* event : {first.get(), last.get()}) {
    if (!event->time || (event->flags & CU_EVENT_DISABLE_TIMING) != 0) {
      call.invalid(
          compose("{}{}", *event, event->time ? " keeps no time." : " has not been recorded."),
          CUDA_ERROR_INVALID_HANDLE);
    }
  }
  call.require_same_context(*first, *last);
  if (!first->mark.reached() || !last->mark.reached()) throw Failure{CUDA_ERROR_NOT_READY};
  milliseconds = std::chrono::duration<float, std::milli>(*last->time - *first->time).count();
}

CUDALOAD_MODEL(cuEventElapsedTime_v2, Call& call, float* out, CUevent from, CUevent to) {
  model_cuEventElapsedTime(call, out, from, to);
}

CUDALOAD_MODEL(cuStreamWaitEvent, Call& call, CUstream handle, CUevent event, unsigned flags) {
  const Ref<Stream> stream = call.stream(handle);
  const Mark mark = call.get<Event>(event)->mark;
  call.require_flags(flags, CU_EVENT_WAIT_EXTERNAL);
  call.require(flags == 0, "an external event needs a capture.", CUDA_ERROR_ILLEGAL_STATE);
  if (mark.reached()) return;
  Marks after = ahead_of(call.state, stream);
  after.push_back(mark);
  const auto nothing = [](CUresult) {};
  enqueue(call, stream, Pace::brief, nothing, std::move(after));
}

}  // namespace cudaload::sim::api
