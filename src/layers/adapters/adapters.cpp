#include "layers/adapters/adapters.hpp"

#include "layers/adapters/adapter.hpp"
#include "layers/missing.hpp"
#include "layers/notes.hpp"
#include "layers/proc_address.hpp"
#include "support/values.hpp"

namespace cudaload::layers::adapters {
namespace {

const Loaded* adapted_driver = nullptr;

// In order of preference, and each after those that it may build on.
void for_each_adapter(const AdapterVisitor& visit) {
  CUDALOAD_ADAPT(cuGetProcAddress, cuInit, get_proc_address);
  CUDALOAD_ADAPT(cuGetProcAddress_v2, cuGetProcAddress, get_proc_address_v2);
  for_each_context_adapter(visit);
  for_each_graph_adapter(visit);
  for_each_memory_adapter(visit);
  for_each_stream_adapter(visit);
}

std::string describe_refusal(const Note& note) {
  return std::string(catalog.symbol(note.slot)) + " is adapted for this driver, and " +
         note.detail + " needs the driver's own (CUDA " +
         support::version_text(catalog.rows[note.slot].since) + "). Update the driver.";
}

}  // namespace

Table served;

Table layer(const Table& below, const Loaded& driver) {
  adapted_driver = &driver;
  served = below.copy();
  for_each_adapter([&driver](const Adapter& adapter) {
    if (served.serves(adapter.slot) || !served.serves(adapter.needs) ||
        driver.withholds(adapter.slot))
      return;
    served.set(adapter.slot, adapter.function, CUDALOAD_STATE_ADAPTED);
  });
  return served;
}

int adapted_since(Slot slot) {
  int since = catalog.rows[slot].since;
  for_each_adapter([&](const Adapter& adapter) {
    if (adapter.slot == slot) since = std::min(since, adapted_since(adapter.needs));
  });
  return since;
}

int refuse(Slot slot, const char* what) noexcept {
  tell_simulator(*adapted_driver, slot);
  return leave_note({CUDA_ERROR_NOT_SUPPORTED, describe_refusal, what, adapted_driver, slot});
}

}  // namespace cudaload::layers::adapters
