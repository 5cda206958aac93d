#include "dispatch/table.hpp"

#include <algorithm>

#include "support/lasting.hpp"

namespace cudaload::dispatch {

Table::Table(std::size_t size)
    : size_(size),
      functions_(support::lasting_array<Function>(size)),
      states_(support::lasting_array<std::uint8_t>(size)) {}

Table Table::copy() const {
  Table made(size_);
  std::copy_n(functions_, size_, made.functions_);
  std::copy_n(states_, size_, made.states_);
  return made;
}

}  // namespace cudaload::dispatch
