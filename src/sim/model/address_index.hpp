// Finds the allocation around an address in a time that does not grow with their number.
#pragma once

#include <unordered_map>

#include "sim/model/objects.hpp"

namespace cudaload::sim::model {

/// Each level cuts the address space into cells, four times as large as those of the level before.
/// A block is listed in the first level whose cells are not smaller than it, so in two at most.
class AddressIndex {
 public:
  void insert(Block& block);
  void erase(const Block& block);
  [[nodiscard]] Block* find(Address address) const;

 private:
  struct Range {
    Address begin;
    std::size_t size;
    Block* block;
  };
  struct Level {
    unsigned shift;
    std::unordered_multimap<std::uint64_t, Range> cells;
  };

  Level& level_for(std::size_t size);

  std::vector<Level> levels_;
};

}  // namespace cudaload::sim::model
