#include "dispatch/slots.hpp"

#include "dispatch/unavailable.hpp"

namespace cudaload::dispatch {
namespace {

template <Slot slot, typename... Parameters>
int unbound(Parameters... arguments) {
  const Target target = resolve(slot);
  if (target.function == nullptr) return target.result;
  return reinterpret_cast<int (*)(Parameters...)>(target.function)(arguments...);
}

// Not inlined: 800 copies of the test would be most of the code that a load runs.
template <typename Signature>
[[gnu::noinline]] void publish(const Binding& binding, Slot slot, std::atomic<Signature*>& target) {
  if (!binding.serves(slot)) return;
  target.store(reinterpret_cast<Signature*>(binding.table[index(slot)]), std::memory_order_release);
}

}  // namespace

Slots slots = {
#define CUDALOAD_ENTRY(symbol, base, since, adopted, stream, library, where, header, parameters, \
                       arguments)                                                                \
  {static_cast<int(*) parameters>(unbound<Slot::symbol>)},
#include "catalog/generated/entries.inc"
#undef CUDALOAD_ENTRY
};

void fill_with_unbound(Table& table) {  // NOLINT(readability-function-size)
#define CUDALOAD_ENTRY(symbol, base, since, adopted, stream, library, where, header, parameters, \
                       arguments)                                                                \
  table[index(Slot::symbol)] =                                                                   \
      reinterpret_cast<Function>(static_cast<int(*) parameters>(unbound<Slot::symbol>));
#include "catalog/generated/entries.inc"
#undef CUDALOAD_ENTRY
}

void publish_slots(const Binding& binding) {  // NOLINT(readability-function-size)
#define CUDALOAD_ENTRY(symbol, ...) publish(binding, Slot::symbol, slots.symbol);
#include "catalog/generated/entries.inc"
#undef CUDALOAD_ENTRY
}

}  // namespace cudaload::dispatch
