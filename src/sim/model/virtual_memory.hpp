// Addresses and memory that a program puts together itself. Each mapping is a block.
#pragma once

#include "sim/model/call.hpp"

namespace cudaload::sim::model {

constexpr std::size_t granularity = std::size_t{2} << 20U;

struct Reservation : Object {
  static constexpr Type own_type = Type::reservation;
  Address address = 0;
  std::size_t size = 0;
  Ref<void> pages;
  std::map<Address, Ref<Block>> mappings;
};

/// What cuMemCreate makes. It ends once it has no users and is not mapped.
struct Physical : Object {
  static constexpr Type own_type = Type::physical;
  std::size_t size = 0;
  CUmemAllocationProp properties{};
  std::size_t users = 1;
  Ref<Block> mapping;
  /// Its bytes lie at the mapping's address. Without one they are here, by offset, unless zero.
  std::map<std::size_t, std::vector<char>> saved;
};

Ref<Reservation> reserve(Call& call, std::size_t bytes, std::size_t alignment);

/// The reservation around an address, or null.
Reservation* reservation_at(const State& state, Address address);

/// The range is reserved, and has no mapping.
void map(Call& call, Address address, const Ref<Physical>& memory);
void unmap(Call& call, const Ref<Block>& mapping);

/// The mappings in a range, none of which may lie partly outside it.
std::vector<Ref<Block>> mappings_in(Call& call, Address address, std::size_t bytes);

void end_mapping(State& state, Block& mapping, const char* call);
void end_physical(State& state, Physical& memory, const char* call);
void end_reservation(State& state, Reservation& reservation, const char* call);

}  // namespace cudaload::sim::model
