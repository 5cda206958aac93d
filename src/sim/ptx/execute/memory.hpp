// The only way from a kernel to memory. An access that is out of bounds, misaligned, or to memory
// that is freed or out of reach stops the kernel before it happens.
#pragma once

#include "sim/ptx/execute/warp.hpp"

namespace cudaload::sim::ptx::execute {

/// Where each lane's access starts.
struct Addresses {
  const Lanes& bases;
  std::uint64_t offset = 0;
};

/// Reads each element into one of the registers.
void load(Warp& warp, const Instruction& instruction, Mask lanes, Shape shape, Addresses addresses,
          const Operand* registers);

void store(Warp& warp, const Instruction& instruction, Mask lanes, Shape shape, Addresses addresses,
           const Operand* registers);

/// The value that an atomic operation leaves, given the one that it found and its operands.
using Combine = std::uint64_t (*)(std::uint64_t old, std::uint64_t b, std::uint64_t c, Space space);

/// Runs an atomic instruction, whose inputs are an address and two operands.
void update(Warp& warp, const Instruction& instruction, Mask lanes, Access::Kind kind,
            Combine combine);

/// An exchange or a compare-and-swap of 128 bits. Each operand and the result take two registers.
void update_wide(Warp& warp, const Instruction& instruction, Mask lanes, Access::Kind kind);

/// Tells the checks that the bytes may be written at any time from now, until the store follows.
void announce(Warp& warp, const Instruction& instruction, Mask lanes, Addresses addresses);

/// One lane's access to values that are not in registers.
using Elements = std::array<std::uint64_t, 4>;
Elements load_one(Warp& warp, const Instruction& instruction, unsigned lane, Shape shape,
                  std::uint64_t address);
void store_one(Warp& warp, const Instruction& instruction, unsigned lane, Shape shape,
               std::uint64_t address, const Elements& elements);

/// Kernels on other threads may use the same bytes, so each access of the host's is atomic.
template <typename T>
std::atomic<T>& cell_at(void* bytes) {
  static_assert(sizeof(std::atomic<T>) == sizeof(T) && std::atomic<T>::is_always_lock_free);
  return *static_cast<std::atomic<T>*>(bytes);
}

}  // namespace cudaload::sim::ptx::execute
