#include "sim/api/nvml_facts.hpp"

#include "sim/model/devices.hpp"

namespace cudaload::sim::api {

bool enter_machine_facts(unsigned device, MachineFacts& facts) noexcept try {
  model::State& state = model::state();
  const model::Lock lock(state.mutex);
  facts = {!state.bad_setting.empty(), state.version, static_cast<unsigned>(state.devices.size())};
  if (device >= facts.devices) return true;
  const model::Device& own = *state.devices[device];
  own.name.copy(facts.name.data(), facts.name.size() - 1);
  facts.uuid = own.uuid;
  facts.pci = model::pci_address(own);
  facts.capacity = own.capacity;
  facts.used = own.used;
  facts.major = own.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  facts.minor = own.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

}  // namespace cudaload::sim::api
