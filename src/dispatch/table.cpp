#include "dispatch/table.hpp"

#include <algorithm>

#include "support/lasting.hpp"

namespace cudaload::dispatch {

Table::Table(Slot size, Thunk thunk)
    : size_(size), thunk_(thunk), parts_(support::lasting_array<Part*>(part_count())) {
  std::fill_n(parts_, part_count(), support::lasting_array<Part>(1));
}

Table Table::copy() const {
  Table made = *this;
  made.parts_ = support::lasting_array<Part*>(part_count());
  std::copy_n(parts_, part_count(), made.parts_);
  return made;
}

Table::Part* Table::own_copy(const Part& shared) const {
  return new (support::lasting_memory(sizeof shared)) Part{shared.functions, shared.states, parts_};
}

}  // namespace cudaload::dispatch
