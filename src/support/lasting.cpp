#include "support/lasting.hpp"

#include <array>
#include <atomic>

namespace cudaload::support {
namespace {

// Untouched pages cost nothing. This holds every library and hundreds of messages.
constexpr std::size_t alignment = alignof(std::max_align_t);
alignas(alignment) std::array<std::byte, std::size_t{256} * 1024> arena;
std::atomic<std::size_t> used{0};

// What does not fit is on a list, so that a leak checker sees it in use.
struct alignas(alignment) Block {
  Block* previous;
};
std::atomic<Block*> last_block{nullptr};

void* from_heap(std::size_t bytes) {
  auto* block = new (::operator new(sizeof(Block) + bytes)) Block;
  block->previous = last_block.exchange(block);
  return block + 1;
}

}  // namespace

void* lasting_memory(std::size_t bytes) {
  bytes = (bytes + alignment - 1) / alignment * alignment;
  const std::size_t start = used.fetch_add(bytes);
  return start + bytes <= arena.size() ? arena.data() + start : from_heap(bytes);
}

std::size_t lasting_bytes_used() { return used; }

}  // namespace cudaload::support
