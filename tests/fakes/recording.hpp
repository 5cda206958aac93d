// What the recording driver tells a test about each call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace fake {

struct Call {
  std::string symbol;
  std::vector<std::string> arguments;  ///< The bytes of each.

  template <typename Value = std::uint64_t>
  [[nodiscard]] Value get(std::size_t index) const {
    Value value{};
    arguments.at(index).copy(reinterpret_cast<char*>(&value), sizeof value);  // NOLINT(*-sizeof-*)
    return value;
  }
};

template <typename Value>
std::string bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};  // NOLINT(*-sizeof-*)
}

/// Its result is what the driver returns.
using Hook = int (*)(const Call& call);

}  // namespace fake
