// Reads fields out of bytes that may be cut off.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace cudaload::support {

template <typename Value>
std::optional<Value> value_at(std::string_view bytes, std::uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(Value)) return std::nullopt;
  Value value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

}  // namespace cudaload::support
