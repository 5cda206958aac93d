#include "support/lasting.hpp"

#include <array>
#include <atomic>

namespace cudaload::support {
namespace {

// Untouched pages cost nothing. This holds every library and hundreds of messages.
constexpr std::size_t alignment = alignof(std::max_align_t);
alignas(alignment) std::array<std::byte, std::size_t{256} * 1024> arena;
std::atomic<std::size_t> used{0};

}  // namespace

void* lasting_memory(std::size_t bytes) {
  bytes = (bytes + alignment - 1) / alignment * alignment;
  const std::size_t start = used.fetch_add(bytes);
  return start + bytes <= arena.size() ? arena.data() + start : ::operator new(bytes);
}

std::size_t lasting_bytes_used() { return used; }

}  // namespace cudaload::support
