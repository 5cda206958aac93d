#include "sim/model/heap.hpp"

#include <algorithm>
#include <new>

#include "sim/model/deliveries.hpp"
#include "sim/model/virtual_memory.hpp"
#include "sim/ptx/set_bytes.hpp"
#include "support/contains.hpp"

namespace cudaload::sim::model {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
constexpr std::size_t host_capacity = 65536 * mebibyte;
constexpr std::size_t least_alignment = 512;
constexpr std::size_t max_quarantined_bytes = 256 * mebibyte;
constexpr std::size_t max_quarantined_blocks = 1024;

// A real driver does not clear memory, so a test must not find zeros by luck. Filling only the
// start keeps a large allocation from touching its pages.
constexpr std::size_t junk_bytes = 4096;
constexpr int junk = 0xA5;

[[noreturn]] void out_of_memory() { throw Failure{CUDA_ERROR_OUT_OF_MEMORY}; }

std::size_t room_under_limit(const Heap& heap) {
  return heap.total_limit - std::min(heap.total_used, heap.total_limit);
}

std::size_t& counter(Heap& heap, Device* device) {
  return device != nullptr ? device->used : heap.host_used;
}

// A null device means the host.
void make_room(State& state, const Device* device, std::size_t bytes) {
  const auto fits = [&] {
    return bytes <= (device != nullptr ? free_bytes(state, *device)
                                       : std::min(host_capacity - state.heap.host_used,
                                                  room_under_limit(state.heap)));
  };
  if (fits()) return;
  for (const Ref<Pool>& pool : state.heap.pools) trim(state, *pool, 0);
  if (!fits()) out_of_memory();
}

void charge(Heap& heap, Device* device, std::size_t bytes) {
  counter(heap, device) += bytes;
  heap.total_used += bytes;
}

Device* payer(const Block& block) { return block.only_on_device() ? block.device.get() : nullptr; }

void evict_oldest(Heap& heap) {
  Block& block = *heap.quarantine.front();
  heap.index.erase(block);
  heap.quarantined_bytes -= block.size;
  block.storage.reset();
  block.set.reset();
  block.history.reset();
  heap.quarantine.pop_front();
}

// Work that comes before a stream's free can still reach the block by any pointer, so a block that
// work holds goes to the back. Only a few are passed over each time, which bounds the cost.
void shrink_quarantine(Heap& heap, std::size_t blocks, std::size_t bytes) {
  auto& quarantine = heap.quarantine;
  for (int held = 0; held < 4 && (quarantine.size() > blocks || heap.quarantined_bytes > bytes);) {
    if (quarantine.front()->storage.use_count() == 1) {
      evict_oldest(heap);
      continue;
    }
    quarantine.push_back(quarantine.front());
    quarantine.pop_front();
    ++held;
  }
}

void add_to_heap(State& state, const Ref<Block>& block) {
  publish(state, block);
  state.heap.index.insert(*block);
}

void give_storage(State& state, const Ref<Block>& block, std::size_t bytes,
                  std::size_t wanted = 1) {
  const std::align_val_t alignment{std::max(wanted, least_alignment)};
  shrink_quarantine(state.heap, SIZE_MAX, max_quarantined_bytes);
  void* memory = operator new(bytes, alignment, std::nothrow);
  if (memory == nullptr) out_of_memory();
  block->storage.reset(memory, [alignment](void* own) { operator delete(own, alignment); });
  std::memset(memory, junk, std::min(bytes, junk_bytes));
  block->address = number_of(memory);
  block->size = bytes;
  add_to_heap(state, block);
}

Ref<Block> fill_in(State& state, Ref<Block> block, Memory kind, std::size_t bytes,
                   std::size_t alignment = 1) {
  block->kind = kind;
  make_room(state, payer(*block), bytes);
  give_storage(state, block, bytes, alignment);
  charge(state.heap, payer(*block), bytes);
  return block;
}

// Where the memory from a block on ends. Mappings that lie side by side count as one.
Address end_of_run(const State& state, const Block& first, Address wanted) {
  Address end = first.address + first.size;
  for (const Block* next = &first; next->kind == Memory::mapped && end < wanted;
       end += next->size) {
    next = live_block(state, end);
    if (next == nullptr || next->kind != Memory::mapped) break;
  }
  return end;
}

[[noreturn]] void not_live(Call& call, Address address, const char* role) {
  const bool is_reserved = reservation_at(call.state, address) != nullptr;
  const Block* block = ended_block(call.state, address);
  if (block != nullptr && (!is_reserved || block->kind == Memory::mapped)) {
    call.violation(CUDA_ERROR_INVALID_VALUE,
                   stale_use(call.site.name, *block, call.releases == Releases::address));
  }
  call.invalid(compose("{} {:#x} is {}.", role, address,
                       is_reserved ? "reserved, but not mapped" : "not in any allocation"));
}

}  // namespace

std::size_t capped_sum(std::size_t a, std::size_t b) { return a > SIZE_MAX - b ? SIZE_MAX : a + b; }

std::size_t capped_product(std::size_t a, std::size_t b) {
  return b != 0 && a > SIZE_MAX / b ? SIZE_MAX : a * b;
}

std::size_t free_bytes(const State& state, const Device& device) {
  return std::min(device.capacity - device.used, room_under_limit(state.heap));
}

Ref<Block> allocate(Call& call, const Ref<Context>& context, Memory kind, std::size_t bytes,
                    std::size_t alignment) {
  return fill_in(call.state, make<Block>(call.state, call.site.name, context->device, context),
                 kind, bytes, alignment);
}

Ref<Block> allocate(Call& call, const Ref<Device>& device, Memory kind, std::size_t bytes) {
  return fill_in(call.state, make<Block>(call.state, call.site.name, device, nullptr), kind, bytes);
}

void claim(State& state, Device& device, std::size_t bytes) {
  make_room(state, &device, bytes);
  charge(state.heap, &device, bytes);
}

void refund(Heap& heap, Device* device, std::size_t bytes) {
  counter(heap, device) -= bytes;
  heap.total_used -= bytes;
}

Ref<Block> allocate(Call& call, const Ref<Pool>& pool, std::size_t bytes) {
  const std::size_t needed = capped_sum(pool->used, bytes);
  if (pool->max_size != 0 && needed > pool->max_size) out_of_memory();
  if (needed > pool->reserved) {
    trim(call.state, *pool, 0);
    make_room(call.state, pool->device.get(), bytes);
  }
  Ref<Block> block = make<Block>(call.state, call.site.name, pool->device, nullptr);
  block->kind = Memory::pooled;
  block->pool = pool;
  give_storage(call.state, block, bytes);
  if (needed > pool->reserved) {
    charge(call.state.heap, pool->device.get(), needed - pool->reserved);
    pool->reserved = needed;
  }
  pool->used = needed;
  pool->used_high = std::max(pool->used_high, pool->used);
  pool->reserved_high = std::max(pool->reserved_high, pool->reserved);
  return block;
}

Ref<Block> register_memory(Call& call, const Ref<Context>& context, Address address,
                           std::size_t bytes) {
  Heap& heap = call.state.heap;
  make_room(call.state, nullptr, bytes);
  const Address end = capped_sum(address, bytes);
  const auto next = heap.registered.lower_bound(end);
  if (next != heap.registered.begin() && std::prev(next)->second > address) {
    throw Failure{CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED};
  }
  for (const Address edge : {address, end - 1}) {
    if (const Block* own = heap.index.find(edge))
      call.invalid(compose("the range overlaps {}.", *own));
  }
  Ref<Block> block = make<Block>(call.state, call.site.name, context->device, context);
  block->kind = Memory::registered;
  block->address = address;
  block->size = bytes;
  heap.registered.emplace(address, end);
  add_to_heap(call.state, block);
  charge(heap, nullptr, bytes);
  return block;
}

void reclaim(State& state, const Ref<Block>& block) {
  Heap& heap = state.heap;
  drop_deliveries(state, *block);
  if (block->pool) {
    block->pool->used -= block->size;
    if (block->pool->ended_by != nullptr) trim(state, *block->pool, 0);
    heap.untrimmed.insert(block->pool);
  } else {
    refund(heap, payer(*block), block->size);
  }
  if (block->kind == Memory::registered) {
    heap.registered.erase(block->address);
    heap.index.erase(*block);
    return;
  }
  heap.quarantine.push_back(block);
  heap.quarantined_bytes += block->size;
  shrink_quarantine(heap, max_quarantined_blocks, SIZE_MAX);
}

void trim(State& state, Pool& pool, std::size_t keep) {
  const std::size_t kept = std::clamp<std::size_t>(keep, pool.used, pool.reserved);
  refund(state.heap, pool.device.get(), pool.reserved - kept);
  pool.reserved = kept;
}

void trim_pools(State& state) {
  for (const Ref<Pool>& pool : state.heap.untrimmed) trim(state, *pool, pool->threshold);
  state.heap.untrimmed.clear();
}

void empty_quarantine(State& state) {
  while (!state.heap.quarantine.empty()) evict_oldest(state.heap);
}

Ref<ptx::SetBytes> set_bytes_of(const State& state, Block& block) {
  const bool starts_unset = block.kind == Memory::device || block.kind == Memory::pooled ||
                            block.kind == Memory::kernel_heap || block.kind == Memory::graph;
  if (!starts_unset || block.id <= state.heap.last_set_id) return nullptr;
  if (!block.set) block.set = std::make_shared<ptx::SetBytes>(block.size);
  return block.set;
}

int access_of(const Device& device, const Block& mapping) {
  const auto found = mapping.access.find(device.ordinal);
  return found != mapping.access.end() ? found->second : CU_MEM_ACCESS_FLAGS_PROT_NONE;
}

bool is_read_only(const Context& context, const Block& block) {
  return block.kind == Memory::constant ||
         access_of(*context.device, block) == CU_MEM_ACCESS_FLAGS_PROT_READ;
}

void require_usable(Call& call, const Block& block) {
  if (block.end_number == 0) return;
  call.violation(CUDA_ERROR_INVALID_VALUE,
                 stale_use(call.site.name, block, call.releases == Releases::address));
}

bool can_use(const Context& context, const Block& block) {
  if (block.kind == Memory::mapped)
    return access_of(*context.device, block) != CU_MEM_ACCESS_FLAGS_PROT_NONE;
  if (block.pool) return block.pool->serves(*context.device);
  return !block.only_on_device() || block.device == context.device ||
         (block.context && context.peers.count(block.context->id) != 0);
}

Block* live_block(const State& state, Address address) {
  Block* block = state.heap.index.find(address);
  return block != nullptr && block->ended_by == nullptr ? block : nullptr;
}

Block* ended_block(const State& state, Address address) {
  if (Block* block = state.heap.index.find(address)) {
    return block->ended_by != nullptr ? block : nullptr;
  }
  for (auto each = state.ended.rbegin(); each != state.ended.rend(); ++each) {
    if ((*each)->type != Type::memory) continue;
    auto& block = static_cast<Block&>(**each);
    if (address - block.address < block.size) return &block;
  }
  return nullptr;
}

Ref<Block> block_to_release(Call& call, Address address, std::initializer_list<Memory> kinds) {
  const Block* block = live_block(call.state, address);
  if (block == nullptr) not_live(call, address, "the address");
  if (block->address != address)
    call.invalid(compose("{:#x} is not the start of {}.", address, *block));
  if (!support::contains(kinds, block->kind)) {
    call.invalid(compose("it cannot release {}.", *block));
  }
  return call.get<Block>(pointer_to(block->handle));
}

Block* resolve(Call& call, Address address, std::size_t bytes, Side side, const char* role) {
  Block* block = call.state.heap.index.find(address);
  if (block == nullptr && side == Side::anywhere &&
      reservation_at(call.state, address) == nullptr) {
    if (address == 0) call.invalid(compose("{} is null.", role));
    if (bytes > PTRDIFF_MAX) call.invalid(compose("{} cannot be {} bytes long.", role, bytes));
    return nullptr;
  }
  if (block == nullptr || block->ended_by != nullptr) not_live(call, address, role);
  const std::size_t offset = address - block->address;
  if (bytes > end_of_run(call.state, *block, capped_sum(address, bytes)) - address) {
    call.violation(CUDA_ERROR_INVALID_VALUE, CUDALOAD_SIM_OUT_OF_BOUNDS,
                   compose("{} spans {} bytes from offset {} of {}.", role, bytes, offset, *block));
  }
  return block;
}

}  // namespace cudaload::sim::model
