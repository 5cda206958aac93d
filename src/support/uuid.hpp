// A device's UUID, as NVML writes it.
#pragma once

#include <array>
#include <cstdio>

namespace cudaload::support {

using Uuid = std::array<unsigned char, 16>;

/// Such as "GPU-01234567-89ab-cdef-0123-456789abcdef", for a kind of three letters.
inline std::array<char, 41> uuid_text(const char* kind, const Uuid& id) {
  std::array<char, 41> text{};
  std::snprintf(text.data(), text.size(),
                "%.3s-%02x%02x%02x%02x-%02x%02x-%02x%02x-%02x%02x-%02x%02x%02x%02x%02x%02x", kind,
                id[0], id[1], id[2], id[3], id[4], id[5], id[6], id[7], id[8], id[9], id[10],
                id[11], id[12], id[13], id[14], id[15]);
  return text;
}

/// Calls `find` with the text of a GPU's UUID and, if that gives `not_found`, of a MIG instance's.
template <typename Find>
int find_by_uuid(const Uuid& id, int not_found, Find find) {
  const int result = find(uuid_text("GPU", id).data());
  return result == not_found ? find(uuid_text("MIG", id).data()) : result;
}

}  // namespace cudaload::support
