#include "sim/api/control.hpp"

#include <algorithm>
#include <cstdio>

#include "sim/model/devices.hpp"
#include "sim/model/faults.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/model/names.hpp"
#include "sim/ptx/parameters.hpp"
#include "support/values.hpp"

namespace cudaload::sim::api {
namespace {

Device& device_at(const State& state, int ordinal) {
  demand(static_cast<std::size_t>(ordinal) < state.devices.size(),
         "There is no device {}: the simulator has {}.", ordinal, state.devices.size());
  return *state.devices[static_cast<std::size_t>(ordinal)];
}

void clear_faults(State& state) {
  auto& faults = state.faults;
  faults.erase(std::remove_if(faults.begin(), faults.end(),
                              [](const Fault& fault) { return !fault.is_sweep; }),
               faults.end());
  state.heap.total_limit = SIZE_MAX;
}

void check_kernel(const cudaload_sim_kernel& kernel) {
  demand(kernel.name != nullptr && *kernel.name != '\0', "A kernel needs a name.");
  demand(kernel.run != nullptr, "The kernel {} has no function to run.", kernel.name);
  demand(kernel.parameters != nullptr || kernel.parameter_count == 0,
         "The parameters of {} are null.", kernel.name);
  for (std::size_t i = 0; i < kernel.parameter_count; ++i) {
    const auto [size, alignment, is_pointer] = kernel.parameters[i];
    const bool is_type = size != 0 && size <= ptx::max_argument_bytes && alignment != 0 &&
                         (alignment & (alignment - 1)) == 0 && size % alignment == 0;
    demand(is_type && (is_pointer == 0 || size == sizeof(Address)),
           "Parameter {} of {} cannot have size {} and alignment {}.", i, kernel.name, size,
           alignment);
  }
}

}  // namespace

cudaload_sim_error control(const std::function<void(State&, Lock&)>& request) noexcept {
  thread_local std::array<char, 512> message{};
  try {
    Lock lock(state().mutex);
    request(state(), lock);
    return nullptr;
  } catch (const std::exception& error) {
    std::snprintf(message.data(), message.size(), "%s", error.what());
    return message.data();
  } catch (...) {
    return "A callback threw an exception.";
  }
}

void visit_all(Lock& lock, const std::vector<Finding>& findings, cudaload_sim_visitor visit,
               void* user) {
  lock.unlock();
  if (visit == nullptr) return;
  for (const Finding& finding : findings) {
    const cudaload_sim_finding plain{finding.kind, finding.call, finding.message.c_str()};
    visit(&plain, user);
  }
}

CUDALOAD_SIM_API void note_unmodelled(const char* name) noexcept {
  control([&](State& state, Lock&) {
    // The name is the loader's, which may be unloaded before the finding is taken.
    const char* kept = state.unmodelled.emplace(name).first->c_str();
    record(state,
           make_finding(
               CUDALOAD_SIM_NOT_MODELLED, kept,
               "the simulator does not model this call, or this use of it, so it has failed."));
  });
}

void wait_until_idle(State& state, Lock& lock) {
  demand(!this_thread().in_stream, "A kernel or a host callback cannot wait for its own stream.");
  state.idle.wait(lock, [&] { return state.pending_tasks == 0; });
}

}  // namespace cudaload::sim::api

using namespace cudaload::sim::api;

cudaload_sim_error cudaload_sim_reset() {
  Kernels retired;  // Disposed of without the mutex.
  return control([&](State& state, Lock& lock) {
    demand(!state.sweeping, "The simulator cannot be reset while it fails each call in turn.");
    wait_until_idle(state, lock);
    end_all(state, "cudaload_sim_reset");
    wait_until_idle(state, lock);  // For the destructors of user objects.
    state.order = {};
    state.heap.untrimmed.clear();
    empty_quarantine(state);
    replace_devices(state, {cudaload_sim_device{}});
    state.covered_contexts.clear();
    this_thread().context = 0;
    this_thread().capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    retired.swap(state.kernels);
    state.globals.clear();
    state.execution = state.first_execution;
    clear_faults(state);
    state.calls = 0;
    std::fill(state.calls_by_base.begin(), state.calls_by_base.end(), 0);
    state.has_dropped_findings |= !state.findings.empty();
    state.findings.clear();
  });
}

cudaload_sim_error cudaload_sim_set_driver_version(int version) {
  return control([&](State& state, Lock&) {
    demand(cudaload::support::is_version(version), "{} is not a CUDA version. Write 12.2 as 12020.",
           version);
    demand(!state.version_is_fixed || version == state.version,
           "The driver is loaded already, as CUDA {}. Set its version before the first use of CUDA "
           "in the process.",
           cudaload::support::version_text(state.version));
    state.version = version;
  });
}

cudaload_sim_error cudaload_sim_set_devices(const cudaload_sim_device* devices, size_t count) {
  return control([&](State& state, Lock&) {
    demand(devices != nullptr || count == 0, "The list of devices is null.");
    demand(count <= max_devices, "There can be at most {} devices.", max_devices);
    replace_devices(state, {devices, devices + count});
  });
}

cudaload_sim_error cudaload_sim_set_attribute(int device, int attribute, int value) {
  return control([&](State& state, Lock&) {
    demand(attribute > 0, "{} is not a device attribute.", attribute);
    device_at(state, device).attributes[attribute] = value;
  });
}

cudaload_sim_error cudaload_sim_set_peer(int device, int peer, int possible) {
  return control([&](State& state, Lock&) {
    auto& unreachable = device_at(state, device).unreachable_peers;
    demand(device_at(state, peer).ordinal != device, "A device is not its own peer.");
    if (possible != 0) {
      unreachable.erase(peer);
    } else {
      unreachable.insert(peer);
    }
  });
}

cudaload_sim_error cudaload_sim_define_kernel(const cudaload_sim_kernel* kernel) {
  Ref<void> user;  // These two are disposed of without the mutex.
  Ref<const Kernel> retired;
  return control([&](State& state, Lock&) {
    demand(kernel != nullptr, "The kernel is null.");
    user.reset(kernel->user, [dispose = kernel->dispose](void* own) {
      if (dispose != nullptr) dispose(own);
    });
    check_kernel(*kernel);
    const auto* first = kernel->parameters;
    auto made = std::make_shared<Kernel>(
        Kernel{{first, first + kernel->parameter_count}, kernel->run, user});
    retired = std::exchange(state.kernels[kernel->name], std::move(made));
  });
}

cudaload_sim_error cudaload_sim_define_global(const char* name, size_t bytes) {
  return control([&](State& state, Lock&) {
    demand(name != nullptr && *name != '\0' && bytes != 0, "A global needs a name and a size.");
    state.globals[name] = bytes;
  });
}

void* cudaload_sim_global(const cudaload_sim_launch* launch, const char* name) {
  if (launch == nullptr || name == nullptr) return nullptr;
  const auto& globals = static_cast<const Module*>(launch->module)->globals;
  const auto found = globals.find(std::string_view(name));
  return found != globals.end() ? pointer_to(found->second->address) : nullptr;
}

cudaload_sim_error cudaload_sim_set_threads(unsigned count) {
  return control([&](State& state, Lock&) {
    demand(count <= max_host_threads, "Kernels can run on at most {} threads.", max_host_threads);
    state.execution.threads = count;
  });
}

cudaload_sim_error cudaload_sim_limit_steps(unsigned long long steps) {
  return control([&](State& state, Lock&) {
    demand(steps != 0, "The limit on steps must be above 0.");
    state.execution.max_steps = steps;
  });
}

cudaload_sim_error cudaload_sim_fail(const cudaload_sim_fault* fault) {
  return control([&](State& state, Lock&) {
    demand(fault != nullptr, "The fault is null.");
    state.faults.push_back(make_fault(*fault));
  });
}

cudaload_sim_error cudaload_sim_limit_memory(size_t bytes) {
  return control([&](State& state, Lock&) {
    state.heap.total_limit = capped_sum(state.heap.total_used, bytes);
  });
}

cudaload_sim_error cudaload_sim_raise_sticky(int device, int code) {
  return control([&](State& state, Lock&) { poison(device_at(state, device), error_code(code)); });
}

cudaload_sim_error cudaload_sim_clear_faults() {
  return control([](State& state, Lock&) { clear_faults(state); });
}

cudaload_sim_error cudaload_sim_count_calls(const char* name, size_t* count) {
  return control([&](State& state, Lock&) {
    demand(count != nullptr, "The pointer for the count is null.");
    *count = name != nullptr ? state.calls_by_base[modelled_base(name)] : state.calls;
  });
}

cudaload_sim_error cudaload_sim_take_findings(cudaload_sim_visitor visit, void* user) {
  return control([&](State& state, Lock& lock) {
    visit_all(lock, std::exchange(state.findings, {}), visit, user);
  });
}

cudaload_sim_error cudaload_sim_list_leaks(cudaload_sim_visitor visit, void* user) {
  return control(
      [&](State& state, Lock& lock) { visit_all(lock, list_leaks(state), visit, user); });
}
