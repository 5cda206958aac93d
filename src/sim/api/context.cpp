// Created and primary contexts, each thread's stack of them, and their settings.
#include <algorithm>

#include "layers/adapters/types.hpp"
#include "sim/api/define.hpp"
#include "sim/model/capture.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/model/queue.hpp"
#include "sim/ptx/execute/launch.hpp"

namespace cudaload::sim::api {
namespace {

constexpr unsigned known_flags = 0xff;
constexpr unsigned api_version = 3020;

void check_flags(Call& call, unsigned flags) {
  call.require_flags(flags, known_flags);
  const unsigned schedule = flags & CU_CTX_SCHED_MASK;
  call.require((schedule & (schedule - 1)) == 0, "the flags ask for two ways of scheduling.");
}

Ref<Context> make_context(Call& call, const Ref<Device>& device, unsigned flags) {
  if (device->attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_PROHIBITED) {
    throw Failure{CUDA_ERROR_DEVICE_UNAVAILABLE};
  }
  if (device->sticky != CUDA_SUCCESS) throw Failure{device->sticky};
  Ref<Context> context = make<Context>(call.state, call.site.name, device, nullptr);
  context->flags = flags;
  context->limits = {{CU_LIMIT_STACK_SIZE, 1024},
                     {CU_LIMIT_PRINTF_FIFO_SIZE, 1U << 20U},
                     {CU_LIMIT_MALLOC_HEAP_SIZE, 8U << 20U},
                     {CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH, 2},
                     {CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT, 2048},
                     {CU_LIMIT_MAX_L2_FETCH_GRANULARITY, 64},
                     {CU_LIMIT_PERSISTING_L2_CACHE_SIZE, 0}};
  return context;
}

void drain(Call& call, const Ref<Context>& context) {
  if (context) wait_for(call.state, call.lock, pending_in(call.state, {context.get()}));
}

void destroy(Call& call, const Ref<Context>& context) {
  report_leftovers(call.state, *context, call.site.name);
  end(call.state, context, call.site.name);
}

// The handle of a primary context may be made current while it is not active.
void check_handle(Call& call, CUcontext handle) {
  const auto& devices = call.state.devices;
  const bool known = find<Context>(call.state, number_of(handle)) ||
                     std::any_of(devices.begin(), devices.end(), [&](const auto& device) {
                       return device->primary_handle == number_of(handle);
                     });
  if (!known) call.bad_handle(Type::context, number_of(handle), CUDA_ERROR_INVALID_CONTEXT);
}

std::size_t& limit_of(Call& call, Context& context, int limit) {
  if (limit == CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH &&
      context.device->attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) >= 9) {
    throw Failure{CUDA_ERROR_UNSUPPORTED_LIMIT};
  }
  const auto found = context.limits.find(limit);
  if (found == context.limits.end()) call.invalid(compose("there is no limit {}.", limit));
  return found->second;
}

}  // namespace

CUDALOAD_MODEL(cuCtxCreate_v2, Call& call, CUcontext* out, unsigned flags, CUdevice device) {
  CUcontext& handle = call.at(out);
  check_flags(call, flags);
  const Ref<Context> context = make_context(call, call.device(device), flags);
  publish(call.state, context);
  push_context(call.state, context->handle);
  put_handle(handle, *context);
}

CUDALOAD_MODEL(cuCtxCreate_v3, Call& call, CUcontext* out, const void* /*affinities*/, int count,
               unsigned flags, CUdevice device) {
  call.require(count >= 0, "the number of affinities is negative.");
  if (count != 0) call.not_modelled("execution affinity");
  model_cuCtxCreate_v2(call, out, flags, device);
}

CUDALOAD_MODEL(cuCtxCreate_v4, Call& call, CUcontext* out,
               const layers::adapters::ContextParameters* given, unsigned flags, CUdevice device) {
  const layers::adapters::ContextParameters parameters =
      given != nullptr ? *given : layers::adapters::ContextParameters{};
  if (parameters.cig != nullptr) call.not_modelled("contexts in graphics mode");
  model_cuCtxCreate_v3(call, out, parameters.affinities, parameters.affinity_count, flags, device);
}

CUDALOAD_RELEASE(cuCtxDestroy_v2, handle, Call& call, CUcontext handle) {
  call.require(handle != nullptr, "the context is null.");
  drain(call, find<Context>(call.state, number_of(handle)));
  const auto context = call.get<Context>(handle, CUDA_ERROR_INVALID_CONTEXT);
  call.require(context != context->device->primary, "a primary context is released, not destroyed.",
               CUDA_ERROR_INVALID_CONTEXT);
  if (this_thread().context == context->handle) pop_context(call.state);
  destroy(call, context);
}

CUDALOAD_MODEL(cuDevicePrimaryCtxRetain, Call& call, CUcontext* out, CUdevice ordinal) {
  CUcontext& handle = call.at(out);
  const Ref<Device>& device = call.device(ordinal);
  if (!device->primary) {
    const Ref<Context> context = make_context(call, device, device->primary_flags);
    context->handle = device->primary_handle;
    context->can_leak = false;
    publish(call.state, context);
    device->primary = context;
  }
  ++device->primary_users;
  put_handle(handle, *device->primary);
}

CUDALOAD_RELEASE(cuDevicePrimaryCtxRelease_v2, primary_context, Call& call, CUdevice ordinal) {
  const Ref<Device> device = call.device(ordinal);
  if (device->primary_users == 1) drain(call, Ref<Context>(device->primary));
  if (device->primary_users == 0) {
    call.violation(CUDA_ERROR_INVALID_CONTEXT, CUDALOAD_SIM_DOUBLE_FREE,
                   compose("the primary context of device {} is not retained.", ordinal));
  }
  if (--device->primary_users != 0) return;
  device->excused_users = 0;
  if (device->primary) destroy(call, Ref<Context>(device->primary));
}

CUDALOAD_RELEASE(cuDevicePrimaryCtxRelease, primary_context, Call& call, CUdevice device) {
  model_cuDevicePrimaryCtxRelease_v2(call, device);
}

CUDALOAD_MODEL(cuDevicePrimaryCtxReset_v2, Call& call, CUdevice ordinal) {
  const Ref<Device> device = call.device(ordinal);
  const Ref<Context> context = device->primary;
  device->primary_flags = 0;
  if (!context) return;
  drain(call, context);
  context->ended_with_context = true;
  end(call.state, context, call.site.name);
}

CUDALOAD_MODEL(cuDevicePrimaryCtxReset, Call& call, CUdevice device) {
  model_cuDevicePrimaryCtxReset_v2(call, device);
}

CUDALOAD_MODEL(cuDevicePrimaryCtxSetFlags_v2, Call& call, CUdevice ordinal, unsigned flags) {
  Device& device = *call.device(ordinal);
  check_flags(call, flags);
  device.primary_flags = flags;
  if (device.primary) device.primary->flags = flags;
}

CUDALOAD_MODEL(cuDevicePrimaryCtxSetFlags, Call& call, CUdevice device, unsigned flags) {
  if (call.device(device)->primary) throw Failure{CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE};
  model_cuDevicePrimaryCtxSetFlags_v2(call, device, flags);
}

CUDALOAD_MODEL(cuDevicePrimaryCtxGetState, Call& call, CUdevice ordinal, unsigned* flags,
               int* active) {
  const Device& device = *call.device(ordinal);
  call.at(flags) = device.primary ? device.primary->flags : device.primary_flags;
  call.at(active) = device.primary ? 1 : 0;
}

CUDALOAD_MODEL(cuCtxPushCurrent_v2, Call& call, CUcontext handle) {
  call.require(handle != nullptr, "the context is null.");
  check_handle(call, handle);
  push_context(call.state, number_of(handle));
}

CUDALOAD_MODEL(cuCtxPopCurrent_v2, Call& call, CUcontext* out) {
  if (this_thread().context == 0) call.any_context();
  put(out, pointer_to<CUcontext>(pop_context(call.state)));
}

CUDALOAD_MODEL(cuCtxSetCurrent, Call& call, CUcontext handle) {
  if (handle == nullptr) {
    pop_context(call.state);
    return;
  }
  check_handle(call, handle);
  this_thread().context = number_of(handle);
}

CUDALOAD_MODEL(cuCtxGetCurrent, Call& call, CUcontext* out) {
  call.at(out) = pointer_to<CUcontext>(this_thread().context);
}

CUDALOAD_MODEL(cuCtxGetDevice_v2, Call& call, CUdevice* device, CUcontext handle) {
  call.at(device) = call.any_context(handle)->device->ordinal;
}

CUDALOAD_MODEL(cuCtxGetDevice, Call& call, CUdevice* device) {
  // Programs ask this to learn whether a context is current, so it is no finding.
  if (this_thread().context == 0) throw Failure{CUDA_ERROR_INVALID_CONTEXT};
  model_cuCtxGetDevice_v2(call, device, nullptr);
}

CUDALOAD_MODEL(cuCtxSynchronize_v2, Call& call, CUcontext handle) {
  const Ref<Context> context = call.context(handle);
  forbid_in_capture(call, *context);
  finish(call, *context, pending_in(call.state, {context.get()}));
  trim_pools(call.state);
}

CUDALOAD_MODEL(cuCtxSynchronize, Call& call) { model_cuCtxSynchronize_v2(call, nullptr); }

CUDALOAD_MODEL(cuCtxGetFlags, Call& call, unsigned* flags) {
  const Ref<Context> context = call.any_context();
  const bool is_primary = context == context->device->primary;
  call.at(flags) = context->flags | (is_primary ? unsigned{CU_CTX_MAP_HOST} : 0U);
}

CUDALOAD_MODEL(cuCtxSetFlags, Call& call, unsigned flags) {
  check_flags(call, flags);
  call.context()->flags = flags;
}

CUDALOAD_MODEL(cuCtxGetId, Call& call, CUcontext handle, unsigned long long* id) {
  call.at(id) = call.any_context(handle)->id;
}

CUDALOAD_MODEL(cuCtxGetApiVersion, Call& call, CUcontext handle, unsigned* version) {
  call.any_context(handle);
  call.at(version) = api_version;
}

CUDALOAD_MODEL(cuCtxGetLimit, Call& call, std::size_t* value, int limit) {
  call.at(value) = limit_of(call, *call.context(), limit);
}

CUDALOAD_MODEL(cuCtxSetLimit, Call& call, int limit, std::size_t value) {
  std::size_t& kept = limit_of(call, *call.context(), limit);
  call.require(limit != CU_LIMIT_STACK_SIZE || value <= ptx::execute::max_stack_bytes,
               "a thread's stack cannot be that large.");
  call.require(limit != CU_LIMIT_MAX_L2_FETCH_GRANULARITY || value <= 128,
               "the fetch granularity is at most 128.");
  kept = limit == CU_LIMIT_STACK_SIZE ? (value + 15) / 16 * 16 : value;
}

CUDALOAD_MODEL(cuCtxGetCacheConfig, Call& call, int* config) {
  call.at(config) = call.context()->cache_config;
}

CUDALOAD_MODEL(cuCtxSetCacheConfig, Call& call, unsigned config) {
  const Ref<Context> context = call.context();
  call.require(config <= CU_FUNC_CACHE_PREFER_EQUAL, "there is no such cache configuration.");
  context->cache_config = static_cast<int>(config);
}

// Every device that CUDA still supports has banks of a fixed size, and ignores the request.
CUDALOAD_MODEL(cuCtxGetSharedMemConfig, Call& call, int* config) {
  call.context();
  call.at(config) = CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE;
}

CUDALOAD_MODEL(cuCtxSetSharedMemConfig, Call& call, unsigned config) {
  call.context();
  call.require(config <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE, "there is no such bank size.");
}

}  // namespace cudaload::sim::api
