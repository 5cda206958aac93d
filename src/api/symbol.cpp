// cudaload_symbol. A static program that uses it holds every library.
#include <cudaload/cudaload.h>

#include "layers/missing.hpp"
#include "layers/notes.hpp"
#include "libraries/generated/every.hpp"
#include "loader/load.hpp"

using namespace cudaload;

namespace {

// What cudaload_explain() is asked about after a null result.
constexpr int no_symbol = -1;

void* refuse(const layers::Note& note) {
  layers::leave_note(note);
  return nullptr;
}

}  // namespace

void* cudaload_symbol(const char* symbol) {
  const std::string_view name = symbol != nullptr ? symbol : "";
  for (loader::Library* library : libraries::every) {
    const catalogs::Slot slot = library->description.catalog().find_symbol(name);
    if (slot == catalogs::no_slot) continue;
    const loader::Binding& binding = loader::acquire(*library, slot);
    if (!binding.loaded()) return refuse({no_symbol, layers::just_detail, binding.message});
    if (!binding.table.serves(slot))
      return refuse({no_symbol, layers::describe_missing, nullptr, &binding.library, slot});
    // A hook's calls are steered by the thunk.
    return reinterpret_cast<void*>(
        binding.library.has_hook(slot)
            ? binding.library.slots->thunk(dispatch::Route::from_program, slot)
            : binding.library.slots->handed_out(slot, binding.table.function(slot)));
  }
  return refuse(
      {no_symbol, layers::just_detail,
       "That is not the exact name of an entry point. `cudaload-info --entry-points` lists them."});
}
