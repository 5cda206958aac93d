#include "dispatch/adapters/support.hpp"
#include "dispatch/proc_address.hpp"

namespace cudaload::dispatch {

void for_each_adapter(const AdapterVisitor& visit) {
  CUDALOAD_ADAPT(cuGetProcAddress, cuInit, get_proc_address);
  CUDALOAD_ADAPT(cuGetProcAddress_v2, cuGetProcAddress, get_proc_address_v2);
  for_each_context_adapter(visit);
  for_each_graph_adapter(visit);
  for_each_memory_adapter(visit);
  for_each_stream_adapter(visit);
}

int adapted_since(Slot slot) {
  // Worked out once. A guarded static would make a forked child wait for a thread that is gone.
  static std::array<std::atomic<std::uint16_t>, entries::slot_count> lowered;
  static std::atomic<bool> ready{false};
  if (!ready.load(std::memory_order_acquire)) {
    std::array<std::uint16_t, entries::slot_count> oldest{};
    for (std::size_t i = 0; i < oldest.size(); ++i) oldest[i] = entries::rows[i].since;
    for_each_adapter([&oldest](const Adapter& adapter) {
      std::uint16_t& since = oldest[index(adapter.slot)];
      since = std::min(since, oldest[index(adapter.needs)]);
    });
    for (std::size_t i = 0; i < oldest.size(); ++i) {
      lowered[i].store(oldest[i], std::memory_order_relaxed);
    }
    ready.store(true, std::memory_order_release);
  }
  return lowered[index(slot)].load(std::memory_order_relaxed);
}

}  // namespace cudaload::dispatch
