#include "dispatch/slots.hpp"

#include "catalog/results.hpp"
#include "dispatch/load.hpp"
#include "dispatch/unavailable.hpp"

namespace cudaload::dispatch {
namespace {

template <typename... Parameters>
[[gnu::noinline]] int resolve_and_call(Parameters... arguments, Slot slot) {
  const Target target = resolve(slot);
  if (target.function == nullptr) return target.result;
  return reinterpret_cast<int (*)(Parameters...)>(target.function)(arguments...);
}

// Programs that run without a GPU may make many calls that fail, so those return at once.
template <Slot slot, Library library, typename... Parameters>
int unbound(Parameters... arguments) {
  if constexpr (fails_plainly(slot, library)) {
    const Binding* driver = published(Library::cuda);
    if (driver != nullptr && !driver->loaded()) return results::CUDA_ERROR_NOT_INITIALIZED;
  }
  return resolve_and_call<Parameters...>(arguments..., slot);
}

// The members have their own types only so that they can be initialized as constants.
std::atomic<Function>* slot_array() {
  static_assert(sizeof(Slots) == sizeof(Table));
  return reinterpret_cast<std::atomic<Function>*>(&slots);
}

}  // namespace

Slots slots = {
#define CUDALOAD_ENTRY(symbol, base, since, adopted, stream, library, where, header, parameters, \
                       arguments)                                                                \
  {{static_cast<int(*) parameters>(unbound<Slot::symbol, Library::library>)}},
#include "catalog/generated/entries.inc"
#undef CUDALOAD_ENTRY
};

void copy_slots(Table& table) {
  for (std::size_t i = 0; i < table.size(); ++i) {
    table[i] = slot_array()[i].load(std::memory_order_acquire);
  }
}

void publish_slots(const Binding& binding) {
  for (const Slot slot : entries::exported(binding.library)) {
    slot_array()[index(slot)].store(binding.table[index(slot)], std::memory_order_release);
  }
}

}  // namespace cudaload::dispatch
