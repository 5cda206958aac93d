// The 32 threads of a warp, which each instruction serves together.
#pragma once

#include <array>
#include <cstdint>

#include "sim/ptx/bits.hpp"

namespace cudaload::sim::ptx::execute {

constexpr unsigned warp_size = 32;

/// One bit for each lane.
using Mask = std::uint32_t;
constexpr Mask all_lanes = ~Mask{0};

/// One register of each lane.
using Lanes = std::array<std::uint64_t, warp_size>;

constexpr Mask only(unsigned lane) { return Mask{1} << lane; }
constexpr bool has(Mask mask, unsigned lane) { return (mask >> lane & 1U) != 0; }

/// The first lane of a mask that is not empty.
inline unsigned first_of(Mask mask) {
  constexpr Mask de_bruijn = 0x077CB531;
  static constexpr auto lanes = [] {
    std::array<unsigned char, warp_size> table{};
    for (unsigned char lane = 0; lane < warp_size; ++lane) table[de_bruijn << lane >> 27U] = lane;
    return table;
  }();
  return lanes[(mask & (0 - mask)) * de_bruijn >> 27U];
}

/// Calls `each` with each lane, in rising order.
template <typename Each>
void for_lanes(Mask mask, Each each) {
  for (; mask != 0; mask &= mask - 1) each(first_of(mask));
}

/// The same for a short `each`, which the compiler can then vectorize for a whole warp.
template <typename Each>
void for_lanes_fast(Mask mask, Each each) {
  if (mask != all_lanes) return for_lanes(mask, each);
  for (unsigned lane = 0; lane < warp_size; ++lane) each(lane);
}

/// The lanes of the mask for which `test` holds.
template <typename Test>
Mask lanes_where(Mask mask, Test test) {
  Mask found = 0;
  for_lanes(mask, [&](unsigned lane) { found |= Mask{test(lane)} << lane; });
  return found;
}

/// The lanes in which a predicate is true.
inline Mask true_lanes(const Lanes& predicate) {
  Mask found = 0;
  for (unsigned group = 0; group < warp_size; group += 4) {
    const std::uint64_t* own = &predicate[group];
    const auto four = (own[0] & 1U) + (own[1] & 1U) * 2 + (own[2] & 1U) * 4 + (own[3] & 1U) * 8;
    found |= static_cast<Mask>(four) << group;
  }
  return found;
}

}  // namespace cudaload::sim::ptx::execute
