// Memory: what is allocated, what is left, and what an address means.
#pragma once

#include "sim/model/call.hpp"

namespace cudaload::sim::model {

/// These stop at the largest size, which then fails every check of room or bounds.
std::size_t capped_sum(std::size_t a, std::size_t b);
std::size_t capped_product(std::size_t a, std::size_t b);

/// How much more the device can hold.
std::size_t free_bytes(const State& state, const Device& device);

/// New memory of a context. `bytes` is not zero.
Ref<Block> allocate(Call& call, const Ref<Context>& context, Memory kind, std::size_t bytes,
                    std::size_t alignment = 1);

/// The same for memory that no context owns.
Ref<Block> allocate(Call& call, const Ref<Device>& device, Memory kind, std::size_t bytes);

/// Counts memory that has no block against a device, or ends the call if there is no room.
void claim(State& state, Device& device, std::size_t bytes);

/// The opposite. A null device means the host.
void refund(Heap& heap, Device* device, std::size_t bytes);

/// New memory of a pool, which no context owns.
Ref<Block> allocate(Call& call, const Ref<Pool>& pool, std::size_t bytes);

/// Makes the program's own memory known to the driver.
Ref<Block> register_memory(Call& call, const Ref<Context>& context, Address address,
                           std::size_t bytes);

/// Takes back the memory of a block that has ended.
void reclaim(State& state, const Ref<Block>& block);

/// Gives the device back what a pool does not use, until the pool holds no more than `keep`.
void trim(State& state, Pool& pool, std::size_t keep);

/// Trims each pool to its release threshold, as every synchronization does.
void trim_pools(State& state);

/// Lets the host reuse the addresses of all freed blocks.
void empty_quarantine(State& state);

/// Which of a block's bytes have been set. Null if all count as set.
Ref<ptx::SetBytes> set_bytes_of(const State& state, Block& block);

/// What a device may do with a mapping, as CUmemAccess_flags.
int access_of(const Device& device, const Block& mapping);

/// Whether a context's kernels can reach the block, and whether they can only read it.
bool can_use(const Context& context, const Block& block);
bool is_read_only(const Context& context, const Block& block);

/// Ends the call if the block has been freed, or is a graph's and is not allocated now.
void require_usable(Call& call, const Block& block);

/// The live block around an address, or null.
Block* live_block(const State& state, Address address);

/// The latest block that was around an address and has ended, or null.
Block* ended_block(const State& state, Address address);

/// The live block that starts at an address. Anything else ends the call with a finding.
Ref<Block> block_to_release(Call& call, Address address, std::initializer_list<Memory> kinds);

/// Whether an address must be known to the driver, or may also be the program's own memory.
enum class Side { device, anywhere };

/// The first block that holds the range, or null for the program's own memory. A range that is out
/// of bounds or freed ends the call with a finding; `role` is its name there.
Block* resolve(Call& call, Address address, std::size_t bytes, Side side, const char* role);

}  // namespace cudaload::sim::model
