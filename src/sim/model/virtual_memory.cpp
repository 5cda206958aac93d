#include "sim/model/virtual_memory.hpp"

#include <algorithm>

#include "platform/pages.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/ptx/bits.hpp"

namespace cudaload::sim::model {

Ref<Reservation> reserve(Call& call, std::size_t bytes, std::size_t alignment) {
  const Ref<Device>& device = call.device(0);
  alignment = std::max(alignment, granularity);
  const std::size_t room = capped_sum(bytes, alignment);
  void* first = platform::reserve_pages(room);
  if (first == nullptr) throw Failure{CUDA_ERROR_OUT_OF_MEMORY};
  Ref<void> pages(first, [room](void* own) { platform::release_pages(own, room); });
  Ref<Reservation> reservation = call.add<Reservation>(device);
  reservation->address = ptx::round_up(number_of(first), alignment);
  reservation->size = bytes;
  reservation->pages = std::move(pages);
  call.state.heap.reservations.emplace(reservation->address, reservation);
  return reservation;
}

Reservation* reservation_at(const State& state, Address address) {
  const auto next = state.heap.reservations.upper_bound(address);
  if (next == state.heap.reservations.begin()) return nullptr;
  Reservation& found = *std::prev(next)->second;
  return address - found.address < found.size ? &found : nullptr;
}

void map(Call& call, Address address, const Ref<Physical>& memory) {
  Reservation& reservation = *reservation_at(call.state, address);
  if (memory->mapping) call.not_modelled("memory that is mapped at two addresses at once");
  if (!platform::commit_pages(pointer_to(address), memory->size))
    throw Failure{CUDA_ERROR_OUT_OF_MEMORY};
  for (const auto& [offset, bytes] : std::exchange(memory->saved, {}))
    std::copy(bytes.begin(), bytes.end(), pointer_to(address + offset));
  const Ref<Block> block = call.add<Block>(memory->device);
  block->kind = Memory::mapped;
  block->address = address;
  block->size = memory->size;
  block->storage = reservation.pages;
  block->physical = memory;
  memory->mapping = block;
  reservation.mappings.emplace(address, block);
  call.state.heap.index.insert(*block);
}

void unmap(Call& call, const Ref<Block>& mapping) {
  static constexpr std::array<char, 4096> zeros{};
  Physical& memory = *mapping->physical;
  for (std::size_t offset = 0; memory.users != 0 && offset < memory.size; offset += zeros.size()) {
    const char* bytes = pointer_to(mapping->address + offset);
    if (!std::equal(zeros.begin(), zeros.end(), bytes))
      memory.saved[offset].assign(bytes, bytes + zeros.size());
  }
  end(call.state, mapping, call.site.name);
}

std::vector<Ref<Block>> mappings_in(Call& call, Address address, std::size_t bytes) {
  const Address end = capped_sum(address, bytes);
  call.require(bytes != 0, "the range is empty.");
  std::vector<Ref<Block>> found;
  // Reservations never lie side by side here, so a range is in one.
  const Reservation* reservation = reservation_at(call.state, address);
  if (reservation == nullptr || end > reservation->address + reservation->size)
    call.invalid(compose("the {} bytes at {:#x} are not in one reservation.", bytes, address));
  auto at = reservation->mappings.upper_bound(address);
  if (at != reservation->mappings.begin()) --at;
  for (; at != reservation->mappings.end() && at->first < end; ++at) {
    const Block& block = *at->second;
    if (block.address + block.size <= address) continue;
    if (block.address < address || block.address + block.size > end)
      call.invalid(compose("the range has only a part of {}.", block));
    found.push_back(at->second);
  }
  return found;
}

// The pages stay accessible, since another thread may have just submitted work that uses them.
void end_mapping(State& state, Block& mapping, const char* call) {
  state.heap.index.erase(mapping);
  platform::clear_pages(pointer_to(mapping.address), mapping.size);
  mapping.storage.reset();
  reservation_at(state, mapping.address)->mappings.erase(mapping.address);
  const Ref<Physical> memory = std::exchange(mapping.physical, nullptr);
  memory->mapping.reset();
  if (memory->users == 0) end(state, memory, call);
}

void end_physical(State& state, Physical& memory, const char* call) {
  if (memory.mapping) end(state, Ref<Block>(memory.mapping), call);
  memory.saved.clear();
  refund(state.heap, memory.device.get(), memory.size);
}

void end_reservation(State& state, Reservation& reservation, const char* call) {
  for (const auto& [address, block] : std::exchange(reservation.mappings, {}))
    end(state, block, call);
  reservation.pages.reset();
  state.heap.reservations.erase(reservation.address);
}

}  // namespace cudaload::sim::model
