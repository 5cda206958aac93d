// Values as the 64 bits that a register holds.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace cudaload::sim::ptx {

template <typename Float>
using BitsOf = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;

/// A narrow value is in the low bits, and the others do not count.
template <typename T>
T from_bits(std::uint64_t bits) {
  if constexpr (std::is_floating_point_v<T>) {
    const auto own = static_cast<BitsOf<T>>(bits);
    T value;
    std::memcpy(&value, &own, sizeof value);
    return value;
  } else if constexpr (std::is_same_v<T, bool>) {
    return (bits & 1U) != 0;
  } else {
    return static_cast<T>(bits);
  }
}

/// A signed value is extended, since PTX lets a register be wider than what is loaded into it.
template <typename T>
std::uint64_t to_bits(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    BitsOf<T> own;
    std::memcpy(&own, &value, sizeof own);
    return own;
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

/// The lowest `count` bits, for any count.
constexpr std::uint64_t low_bits(unsigned count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// How many bits it takes to write the value.
constexpr unsigned bit_width(std::uint64_t value) {
  unsigned width = 0;
  for (unsigned step = 32; step != 0; step /= 2) {
    if (value >> step != 0) {
      value >>= step;
      width += step;
    }
  }
  return width + static_cast<unsigned>(value);
}

constexpr std::size_t round_up(std::size_t value, std::size_t unit) {
  return (value + unit - 1) / unit * unit;
}

}  // namespace cudaload::sim::ptx
