#include "loader/call.hpp"

#include "layers/missing.hpp"
#include "layers/notes.hpp"
#include "layers/observer.hpp"
#include "loader/load.hpp"
#include "support/contains.hpp"

namespace cudaload::loader {

Call::Call(Library& library, dispatch::Slot slot, dispatch::Route route) noexcept {
  const Binding& binding = acquire(library, slot);
  const dispatch::Slots& slots = *library.description.slots;
  // A preloaded hook can bring one call here several times.
  const bool is_new = !binding.library.has_hook(slot) ||
                      !layers::HookedCall::has_passed(binding.library.symbols[slot], route);
  passage_.next = is_new ? code_hooked_.enter(slots, slot, route) : nullptr;
  if (passage_.next != nullptr) return;

  if (dispatch::Slots::diversion() != 0 && !support::contains(library.description.wording, slot)) {
    layers::count_diverted_call();
  }
  if (!binding.table.serves(slot)) {
    refuse(library, binding, slot);
  } else if (binding.library.has_hook(slot)) {
    passage_.next =
        hooked_.steer(binding.library.symbols[slot], route, binding.table.function(slot));
  } else {
    passage_.next = binding.table.function(slot);
  }
  if (is_new && dispatch::Slots::are_all_held()) wrapper_ = layers::observe(slots, slot, passage_);
}

void Call::refuse(const Library& library, const Binding& binding, dispatch::Slot slot) noexcept {
  const Description& description = library.description;
  const bool is_absent = !binding.loaded();
  if (description.stand_in != nullptr) passage_.next = description.stand_in(slot, is_absent);
  if (description.catalog().rows[slot].returns_code) {
    passage_.refusal = is_absent ? description.absent_code : description.missing_code;
  }
  if (!is_absent) {
    if (passage_.next == nullptr) layers::tell_simulator(binding.library, slot);
    layers::leave_note(
        {passage_.refusal, layers::describe_missing, nullptr, &binding.library, slot});
  } else if (passage_.next == nullptr &&
             (description.needs != nullptr || description.follows != nullptr)) {
    // The other library's calls return the same codes for reasons of their own.
    layers::leave_note({passage_.refusal, layers::just_detail, binding.message});
  }
}

}  // namespace cudaload::loader
