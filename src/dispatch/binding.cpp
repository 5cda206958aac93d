#include "dispatch/binding.hpp"

#include "catalog/results.hpp"
#include "dispatch/adapters/adapters.hpp"
#include "dispatch/initialize.hpp"
#include "dispatch/load.hpp"
#include "dispatch/proc_address.hpp"

namespace cudaload::dispatch {
namespace {

int capped_version(int* version) {
  if (version == nullptr) return results::CUDA_ERROR_INVALID_VALUE;
  *version = acquire(Library::cuda).version;
  return results::CUDA_SUCCESS;
}

// Puts our function in a native slot, and returns the driver's.
template <typename Signature>
Signature* intercept(Binding& binding, Slot slot, Signature* ours) {
  if (binding.state(slot) != CUDALOAD_STATE_NATIVE) return nullptr;
  const Function theirs = binding.table[index(slot)];
  binding.table[index(slot)] = reinterpret_cast<Function>(ours);
  return reinterpret_cast<Signature*>(theirs);
}

void bind_native(Binding& binding, void* library) {
  // The simulator exports all that it models, whichever version it is set to.
  bool capped = binding.limits.max_version != 0 || binding.simulated;
  const auto is_wanted = [&](Slot slot) {
    const entries::Row& row = entries::row(slot);
    return row.exported && row.library == binding.library && !binding.serves(slot) &&
           !binding.limits.hidden[index(slot)] && !(capped && row.since > binding.version);
  };
  const auto set = [&binding](Slot slot, Function native) {
    if (native == nullptr) return;
    binding.table[index(slot)] = native;
    binding.states[index(slot)] = CUDALOAD_STATE_NATIVE;
  };
  const bool listed = platform::list_functions(library, [&](const char* name, Function native) {
    const Slot slot = entries::find_symbol(name);
    if (slot != Slot::end && is_wanted(slot)) set(slot, native);
  });
  // A failed look-up is slow, and a newer entry point that was not listed is not there.
  capped = capped || listed;
  for (const Slot slot : entries::exported(binding.library)) {
    if (is_wanted(slot)) set(slot, platform::find_function(library, entries::symbol(slot)));
  }
}

}  // namespace

void bind(Binding& binding, void* library) {
  bind_native(binding, library);
  if (binding.library != Library::cuda) return;

  const Limits& limits = binding.limits;
  binding.driver_init = intercept(binding, Slot::cuInit, &call_init);
  binding.driver_get_proc_address = intercept(binding, Slot::cuGetProcAddress, &get_proc_address);
  binding.driver_get_proc_address_v2 =
      intercept(binding, Slot::cuGetProcAddress_v2, &get_proc_address_v2);
  if (limits.max_version != 0) intercept(binding, Slot::cuDriverGetVersion, &capped_version);

  for_each_adapter([&](const Adapter& adapter) {
    // A function that is hidden whole stays missing, even if others could do its work.
    const bool withheld =
        limits.hidden[index(adapter.slot)] && limits.hidden[index(entries::row(adapter.slot).base)];
    if (binding.serves(adapter.slot) || !binding.serves(adapter.needs) || withheld) return;
    binding.table[index(adapter.slot)] = adapter.function;
    binding.states[index(adapter.slot)] = CUDALOAD_STATE_ADAPTED;
  });
}

}  // namespace cudaload::dispatch
