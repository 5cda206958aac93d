// Where the arguments of a kernel or a function lie in their buffer.
#pragma once

#include <vector>

#include "sim/ptx/bits.hpp"

namespace cudaload::sim::ptx {

/// Of all a kernel's parameters together.
constexpr std::size_t max_argument_bytes = 32764;

struct Parameter {
  std::size_t offset;
  std::size_t size;
  std::size_t alignment;
};

inline std::size_t bytes_of(const std::vector<Parameter>& placed) {
  return placed.empty() ? 0 : placed.back().offset + placed.back().size;
}

/// Each of those that are declared has a `size` and an `alignment`.
template <typename Declared>
std::vector<Parameter> lay_out(const std::vector<Declared>& parameters) {
  std::vector<Parameter> placed;
  placed.reserve(parameters.size());
  for (const Declared& each : parameters)
    placed.push_back({round_up(bytes_of(placed), each.alignment), each.size, each.alignment});
  return placed;
}

}  // namespace cudaload::sim::ptx
