#include "sim/model/call.hpp"

#include <algorithm>
#include <new>

#include "sim/model/capture.hpp"
#include "sim/model/deliveries.hpp"
#include "sim/model/faults.hpp"
#include "sim/model/virtual_memory.hpp"

namespace cudaload::sim::model {
namespace {

const Object* find_ended(const State& state, Type type, Handle handle) {
  const auto found = std::find_if(state.ended.rbegin(), state.ended.rend(), [&](const auto& each) {
    return each->handle == handle && each->type == type;
  });
  return found == state.ended.rend() ? nullptr : found->get();
}

void excuse(Call& call) {
  State& state = call.state;
  const Releases releases = call.releases;
  const std::uint64_t argument = call.first_argument;
  if (releases == Releases::capture) {
    drop_capture(state, argument, call.site.name);
  } else if (releases == Releases::primary_context) {
    if (argument < state.devices.size()) ++state.devices[argument]->excused_users;
  } else if (releases == Releases::handle) {
    const auto found = state.objects.find(argument);
    if (found != state.objects.end()) found->second->can_leak = false;
  } else if (releases == Releases::address) {
    if (Block* block = state.heap.index.find(argument)) block->can_leak = false;
  } else if (releases == Releases::virtual_range) {
    Reservation* reservation = reservation_at(state, argument);
    if (reservation == nullptr) return;
    reservation->can_leak = false;
    for (const auto& [address, mapping] : reservation->mappings) mapping->can_leak = false;
  }
}

void admit(Call& call) {
  if (call.site.needs_init) {
    if (!call.state.initialized) throw Failure{CUDA_ERROR_NOT_INITIALIZED};
    if (this_thread().in_stream) {
      call.violation(CUDA_ERROR_NOT_PERMITTED, CUDALOAD_SIM_FORBIDDEN_CALL,
                     "a host callback or a kernel must not call the driver.");
    }
  }
  const CUresult injected = count_and_inject(call.state, call.site);
  if (injected != CUDA_SUCCESS) call.fail_excusing_leak(injected);
}

}  // namespace

int enter(const Site& site, Releases releases, Body body, const std::uint64_t* words) noexcept {
  try {
    Call call(site);
    call.releases = releases;
    call.first_argument = words[0];
    admit(call);
    body(call, words);
    return call.result;
  } catch (const Failure& failure) {
    return failure.code;
  } catch (const std::bad_alloc&) {
    return CUDA_ERROR_OUT_OF_MEMORY;
  } catch (...) {
    return CUDA_ERROR_OPERATING_SYSTEM;
  }
}

void Call::violation(CUresult code, Finding finding) {
  record(state, std::move(finding));
  throw Failure{code};
}

void Call::violation(CUresult code, cudaload_sim_kind kind, std::string_view message) {
  violation(code, make_finding(kind, site.name, message));
}

void Call::invalid(std::string_view message, CUresult code) {
  violation(code, CUDALOAD_SIM_INVALID_ARGUMENT, message);
}

void Call::not_modelled(std::string_view what) {
  violation(CUDA_ERROR_NOT_SUPPORTED, CUDALOAD_SIM_NOT_MODELLED,
            compose("the simulator does not model {}.", what));
}

void Call::require_flags(unsigned flags, unsigned known) {
  if ((flags & ~known) != 0) invalid(compose("it does not take the flags {:#x}.", flags & ~known));
}

void Call::require_same_context(const Object& a, const Object& b) {
  if (a.context == b.context) return;
  violation(CUDA_ERROR_INVALID_HANDLE, CUDALOAD_SIM_WRONG_CONTEXT,
            compose("{} and {} belong to different contexts.", a, b));
}

void Call::fail_excusing_leak(CUresult code) {
  excuse(*this);
  // The program cannot wait any more, and may now free what it has registered.
  deliver_within(state, 0, UINT64_MAX);
  throw Failure{code};
}

void Call::bad_handle(Type type, Handle handle, CUresult code) {
  if (const Object* object = find_ended(state, type, handle)) {
    violation(code, stale_use(site.name, *object,
                              releases == Releases::handle && handle == first_argument));
  }
  invalid(compose("{:#x} is not a live {}.", handle, noun(type)), code);
}

const Ref<Device>& Call::device(CUdevice ordinal) const {
  const auto index = static_cast<std::size_t>(ordinal);
  if (index >= state.devices.size()) throw Failure{CUDA_ERROR_INVALID_DEVICE};
  return state.devices[index];
}

const Ref<Device>& Call::device(const CUmemLocation& location) {
  require(value_of(location.type) == CU_MEM_LOCATION_TYPE_DEVICE, "the location is not a device.");
  return device(location.id);
}

Ref<Context> Call::any_context(CUcontext handle) {
  const Handle wanted = handle != nullptr ? number_of(handle) : this_thread().context;
  if (wanted == 0) {
    violation(CUDA_ERROR_INVALID_CONTEXT, CUDALOAD_SIM_NO_CONTEXT,
              "no context is current on this thread.");
  }
  if (Ref<Context> found = find<Context>(state, wanted)) return found;
  const bool was_context = handle == nullptr || find_ended(state, Type::context, wanted) != nullptr;
  bad_handle(Type::context, wanted,
             was_context ? CUDA_ERROR_CONTEXT_IS_DESTROYED : CUDA_ERROR_INVALID_CONTEXT);
}

Ref<Context> Call::context(CUcontext handle) {
  Ref<Context> found = any_context(handle);
  check_sticky(*found);
  return found;
}

Ref<Stream> Call::stream(CUstream handle) {
  Ref<Stream> found = any_stream(handle);
  forbid_implied_wait(*this, *found);
  return found;
}

Ref<Stream> Call::any_stream(CUstream handle) {
  const bool per_thread = handle == CU_STREAM_PER_THREAD || (handle == nullptr && site.per_thread);
  if (!per_thread && handle != nullptr && handle != CU_STREAM_LEGACY) return get<Stream>(handle);
  const Ref<Context> current = context();
  Ref<Stream>& own =
      per_thread ? current->thread_streams[thread_id(state)] : current->legacy_stream;
  if (!own) {
    own = make<Stream>(state, "its context", current->device, current);
    own->is_legacy = !per_thread;
    own->is_default = true;
  }
  return own;
}

}  // namespace cudaload::sim::model
