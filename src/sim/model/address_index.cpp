#include "sim/model/address_index.hpp"

#include <algorithm>

namespace cudaload::sim::model {
namespace {

template <typename Visit>
void for_each_cell(const Block& block, unsigned shift, Visit visit) {
  const std::uint64_t last = (block.address + block.size - 1) >> shift;
  for (std::uint64_t cell = block.address >> shift; cell <= last; ++cell) visit(cell);
}

}  // namespace

AddressIndex::Level& AddressIndex::level_for(std::size_t size) {
  unsigned shift = 8;
  while (shift < 62 && (std::size_t{1} << shift) < size) shift += 2;
  const auto found = std::find_if(levels_.begin(), levels_.end(),
                                  [&](const Level& level) { return level.shift == shift; });
  return found != levels_.end() ? *found : levels_.emplace_back(Level{shift, {}});
}

void AddressIndex::insert(Block& block) {
  Level& level = level_for(block.size);
  for_each_cell(block, level.shift, [&](std::uint64_t cell) {
    level.cells.emplace(cell, Range{block.address, block.size, &block});
  });
}

void AddressIndex::erase(const Block& block) {
  Level& level = level_for(block.size);
  for_each_cell(block, level.shift, [&](std::uint64_t cell) {
    const auto [first, last] = level.cells.equal_range(cell);
    const auto found =
        std::find_if(first, last, [&](const auto& entry) { return entry.second.block == &block; });
    if (found != last) level.cells.erase(found);
  });
}

Block* AddressIndex::find(Address address) const {
  for (const Level& level : levels_) {
    const std::uint64_t cell = address >> level.shift;
    for (auto [at, last] = level.cells.equal_range(cell); at != last; ++at) {
      if (address - at->second.begin < at->second.size) return at->second.block;
    }
  }
  return nullptr;
}

}  // namespace cudaload::sim::model
