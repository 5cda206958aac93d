#include "loader/call.hpp"

#include "layers/limits.hpp"
#include "layers/notes.hpp"
#include "loader/load.hpp"
#include "support/contains.hpp"

namespace cudaload::loader {

Call::Call(Library& library, dispatch::Slot slot, dispatch::Route route) noexcept {
  const Binding& binding = acquire(library, slot);
  if (dispatch::Slots::diversion() != 0 && !support::contains(library.description.wording, slot)) {
    layers::count_diverted_call();
  }
  if (!binding.table.serves(slot)) {
    refuse(library, binding, slot);
  } else if (binding.library.has_hook(slot)) {
    function_ = hooked_.steer(binding.library.symbols[slot], route, binding.table.function(slot));
  } else {
    function_ = binding.table.function(slot);
  }
}

void Call::refuse(const Library& library, const Binding& binding, dispatch::Slot slot) noexcept {
  const Description& description = library.description;
  const bool is_absent = !binding.loaded();
  if (description.stand_in != nullptr) function_ = description.stand_in(slot, is_absent);
  if (description.catalog().rows[slot].returns_code) {
    result_ = is_absent ? description.absent_code : description.missing_code;
  }
  if (!is_absent) {
    layers::leave_note({result_, layers::describe_missing, nullptr, &binding.library, slot});
  } else if (function_ == nullptr &&
             (description.needs != nullptr || description.follows != nullptr)) {
    // The other library's calls return the same codes for reasons of their own.
    layers::leave_note({result_, layers::just_detail, binding.message});
  }
}

}  // namespace cudaload::loader
