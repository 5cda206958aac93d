// Streams and host callbacks.
#include <algorithm>

#include "sim/api/define.hpp"
#include "sim/model/capture.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/model/submit.hpp"

namespace cudaload::sim::api {
namespace {

int greatest_priority(const Device& device) {
  return device.attribute(CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED) != 0 ? -5 : 0;
}

// Asking about the legacy stream covers the blocking streams too, but not the other way round.
Marks work_of(Call& call, const Stream& stream) {
  forbid_in_capture(call, stream);
  forbid_unless_relaxed(call);
  return stream.is_legacy ? ahead_of(call.state, stream) : Marks{stream.last};
}

const Stream& uncaptured(Call& call, CUstream handle) {
  const Stream& stream = *call.stream(handle);
  forbid_in_capture(call, stream);
  return stream;
}

}  // namespace

CUDALOAD_MODEL(cuCtxGetStreamPriorityRange, Call& call, int* least, int* greatest) {
  put(greatest, greatest_priority(*call.context()->device));
  put(least, 0);
}

CUDALOAD_MODEL(cuStreamCreateWithPriority, Call& call, CUstream* out, unsigned flags,
               int priority) {
  const Ref<Context> context = call.context();
  CUstream& handle = call.at(out);
  call.require_flags(flags, CU_STREAM_NON_BLOCKING);
  const Ref<Stream> stream = call.add<Stream>(context);
  stream->flags = flags;
  stream->priority = std::clamp(priority, greatest_priority(*context->device), 0);
  put_handle(handle, *stream);
}

CUDALOAD_MODEL(cuStreamCreate, Call& call, CUstream* out, unsigned flags) {
  model_cuStreamCreateWithPriority(call, out, flags, 0);
}

// Work that is in the stream still completes.
CUDALOAD_RELEASE(cuStreamDestroy_v2, handle, Call& call, CUstream handle) {
  end(call.state, call.get<Stream>(handle), call.site.name);
}

CUDALOAD_MODEL(cuStreamQuery, Call& call, CUstream handle) {
  query(call, work_of(call, *call.stream(handle)));
}

CUDALOAD_MODEL(cuStreamSynchronize, Call& call, CUstream handle) {
  const Ref<Stream> stream = call.stream(handle);
  finish(call, *stream->context, work_of(call, *stream));
  trim_pools(call.state);
}

CUDALOAD_MODEL(cuStreamGetFlags, Call& call, CUstream handle, unsigned* flags) {
  call.at(flags) = uncaptured(call, handle).flags;
}

CUDALOAD_MODEL(cuStreamGetPriority, Call& call, CUstream handle, int* priority) {
  call.at(priority) = call.stream(handle)->priority;
}

CUDALOAD_MODEL(cuStreamGetId, Call& call, CUstream handle, unsigned long long* id) {
  call.at(id) = uncaptured(call, handle).id;
}

CUDALOAD_MODEL(cuStreamGetDevice, Call& call, CUstream handle, CUdevice* device) {
  call.at(device) = call.stream(handle)->device->ordinal;
}

CUDALOAD_MODEL(cuStreamGetCtx, Call& call, CUstream handle, CUcontext* context) {
  put_handle(call.at(context), *call.stream(handle)->context);
}

CUDALOAD_MODEL(cuStreamGetCtx_v2, Call& call, CUstream handle, CUcontext* context, void** green) {
  model_cuStreamGetCtx(call, handle, context);
  put(green, nullptr);
}

CUDALOAD_MODEL(cuLaunchHostFunc, Call& call, CUstream handle, CUhostFn function, void* user) {
  const Ref<Stream> stream = call.stream(handle);
  call.require(function != nullptr, "the function is null.");
  submit(call, stream, HostCall{function, user});
}

CUDALOAD_MODEL(cuLaunchHostFunc_v2, Call& call, CUstream handle, CUhostFn function, void* user,
               unsigned wait_mode) {
  call.require(wait_mode <= 1, "there is no such way to wait.");
  model_cuLaunchHostFunc(call, handle, function, user);
}

CUDALOAD_MODEL(cuStreamAddCallback, Call& call, CUstream handle, CUstreamCallback callback,
               void* user, unsigned flags) {
  const Ref<Stream> stream = call.stream(handle);
  call.require(callback != nullptr, "the callback is null.");
  call.require_flags(flags, 0);
  submit(call, stream, Callback{callback, handle, user});
}

}  // namespace cudaload::sim::api
