// The C API's questions about entry points.
#include <cudaload/cudaload.h>

#include <cstring>

#include "api/status.hpp"
#include "dispatch/adapters/adapters.hpp"
#include "dispatch/load.hpp"
#include "support/strings.hpp"
#include "support/values.hpp"

namespace cudaload::api {
namespace {

using entries::Slot;

cudaload_state state_of(const cudaload_status* status, Slot slot) {
  const auto* binding = status != nullptr ? static_cast<const Status*>(status)->binding : nullptr;
  if (binding == nullptr) return CUDALOAD_STATE_MISSING;
  const entries::Library library = entries::row(slot).library;
  if (library == binding->library) return binding->state(slot);
  const bool has_driver = binding->loaded() || binding->library != entries::Library::cuda;
  return has_driver ? dispatch::acquire(library).state(slot) : CUDALOAD_STATE_MISSING;
}

cudaload_entry_point describe(const cudaload_status* status, Slot slot) {
  const entries::Row& row = entries::row(slot);
  return {entries::symbol(row.base),
          entries::symbol(slot),
          row.since,
          dispatch::adapted_since(slot),
          state_of(status, slot),
          static_cast<cudaload_library>(row.library)};
}

Slot find(const cudaload_status* status, const char* name, std::size_t length) {
  if (status == nullptr || name == nullptr) return Slot::end;
  const entries::Name found = entries::find_name(support::trim({name, length}));
  return found.slot != Slot::end ? meaning(*status, found) : Slot::end;
}

entries::Listing listing(const cudaload_status* status) {
  if (status == nullptr) return entries::exported();
  return entries::exported(static_cast<entries::Library>(status->library));
}

}  // namespace
}  // namespace cudaload::api

using namespace cudaload;

int cudaload_has(const cudaload_status* status, const char* name) {
  const auto state = cudaload_state_of(status, name, name != nullptr ? std::strlen(name) : 0);
  return state != CUDALOAD_STATE_MISSING ? 1 : 0;
}

cudaload_state cudaload_state_of(const cudaload_status* status, const char* name, size_t length) {
  const entries::Slot slot = api::find(status, name, length);
  return slot != entries::Slot::end ? api::state_of(status, slot) : CUDALOAD_STATE_MISSING;
}

int cudaload_find(const cudaload_status* status, const char* name, size_t length,
                  cudaload_entry_point* entry) {
  const entries::Slot slot = api::find(status, name, length);
  if (slot == entries::Slot::end || entry == nullptr) return 0;
  *entry = api::describe(status, slot);
  return 1;
}

size_t cudaload_entry_point_count(const cudaload_status* status) {
  const entries::Listing slots = api::listing(status);
  return static_cast<size_t>(slots.end() - slots.begin());
}

int cudaload_entry_point_at(const cudaload_status* status, size_t index,
                            cudaload_entry_point* entry) {
  if (entry == nullptr || index >= cudaload_entry_point_count(status)) return 0;
  *entry = api::describe(status, api::listing(status).begin()[index]);
  return 1;
}

const cudaload_table* cudaload_get_table() {
  const dispatch::Table& table = dispatch::acquire(entries::Library::cuda).table;
  return reinterpret_cast<const cudaload_table*>(table.data());
}

int cudaload_parse_version(const char* text) {
  return text != nullptr ? support::parse_version(text).value_or(0) : 0;
}
