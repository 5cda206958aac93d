// The C API's hooks.
#include <cudaload/hooks.h>

#include <new>

#include "layers/code_hooks.hpp"
#include "libraries/generated/all.hpp"

using namespace cudaload;

cudaload_hook* cudaload_add_hook(const char* symbol, cudaload_function function, void* user,
                                 void (*release)(void* user)) {
  if (symbol == nullptr || function == nullptr) return nullptr;
  for (const loader::Library* library : libraries::all) {
    if (library == nullptr) continue;
    const catalogs::Slot slot = library->description.catalog().find_symbol(symbol);
    if (slot == catalogs::no_slot) continue;
    try {
      return layers::add_hook(*library->description.slots, slot, function, user, release);
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  }
  return nullptr;
}

void cudaload_remove_hook(cudaload_hook* hook) {
  if (hook != nullptr) layers::remove_hook(hook);
}

cudaload_function cudaload_hook_next() {
  const auto* call = layers::CodeHookedCall::running();
  return call != nullptr ? call->next() : nullptr;
}

void* cudaload_hook_user() {
  const auto* call = layers::CodeHookedCall::running();
  return call != nullptr ? call->user() : nullptr;
}
