// The C API's questions about entry points.
#include <cudaload/cudaload.h>

#include <algorithm>
#include <cstring>

#include "api/status.hpp"
#include "libraries/generated/all.hpp"
#include "loader/load.hpp"
#include "support/strings.hpp"
#include "support/values.hpp"

namespace cudaload::api {
namespace {

using catalogs::Slot;
using loader::Library;

struct Function {
  Library* library = nullptr;  ///< Null for none.
  Slot slot = catalogs::no_slot;
};

const Status* behind(const cudaload_status* status) { return static_cast<const Status*>(status); }

cudaload_state state_of(const cudaload_status* status, Function function) {
  const loader::Binding* binding = status != nullptr ? behind(status)->binding : nullptr;
  if (binding == nullptr || function.library == nullptr) return CUDALOAD_STATE_MISSING;
  // A status that failed stays as it was, whatever has been loaded since.
  const bool speaks_for_it =
      binding->owner == function.library ||
      (!binding->loaded() &&
       (binding->owner == nullptr || binding->owner == function.library->description.needs));
  return (speaks_for_it ? *binding : loader::acquire(*function.library, function.slot))
      .table.state(function.slot);
}

cudaload_entry_point describe(const cudaload_status* status, Function function) {
  const loader::Description& description = function.library->description;
  const catalogs::Catalog& catalog = description.catalog();
  const catalogs::Row& row = catalog.rows[function.slot];
  const auto& all = libraries::all;
  return {
      catalog.symbol(row.base),
      catalog.symbol(function.slot),
      row.since,
      description.adapted_since != nullptr ? description.adapted_since(function.slot) : row.since,
      state_of(status, function),
      static_cast<cudaload_library>(std::find(all.begin(), all.end(), function.library) -
                                    all.begin())};
}

Function find(const cudaload_status* status, const char* name, std::size_t length) {
  if (status == nullptr || name == nullptr) return {};
  Library& subject = *behind(status)->subject;
  const auto found =
      catalogs::find_name(support::trim({name, length}), subject.description.catalog());
  if (found.catalog == nullptr) return {};
  return {&library_of(*found.catalog, subject), meaning(*status, found)};
}

support::Span<Library*> listed(const cudaload_status* status) {
  if (status == nullptr) return {libraries::all.data(), CUDALOAD_LIBRARY_VIDEO_ENCODE + 1};
  return {&behind(status)->subject, 1};
}

std::size_t count_in(support::Span<Library*> libraries) {
  std::size_t count = 0;
  for (const Library* library : libraries) {
    if (library != nullptr) count += library->description.catalog().exported.size();
  }
  return count;
}

int describe_at(support::Span<Library*> libraries, const cudaload_status* status, std::size_t index,
                cudaload_entry_point* entry) {
  if (entry == nullptr) return 0;
  for (Library* library : libraries) {
    if (library == nullptr) continue;
    const auto slots = library->description.catalog().exported;
    if (index < slots.size()) {
      *entry = describe(status, {library, slots[index]});
      return 1;
    }
    index -= slots.size();
  }
  return 0;
}

}  // namespace
}  // namespace cudaload::api

using namespace cudaload;

int cudaload_has(const cudaload_status* status, const char* name) {
  const auto state = cudaload_state_of(status, name, name != nullptr ? std::strlen(name) : 0);
  return state != CUDALOAD_STATE_MISSING ? 1 : 0;
}

cudaload_state cudaload_state_of(const cudaload_status* status, const char* name, size_t length) {
  return api::state_of(status, api::find(status, name, length));
}

int cudaload_find(const cudaload_status* status, const char* name, size_t length,
                  cudaload_entry_point* entry) {
  const api::Function function = api::find(status, name, length);
  if (function.library == nullptr || entry == nullptr) return 0;
  *entry = api::describe(status, function);
  return 1;
}

size_t cudaload_entry_point_count(const cudaload_status* status) {
  return api::count_in(api::listed(status));
}

int cudaload_entry_point_at(const cudaload_status* status, size_t index,
                            cudaload_entry_point* entry) {
  return api::describe_at(api::listed(status), status, index, entry);
}

size_t cudaload_full_catalog_size(void) { return api::count_in(libraries::all); }

int cudaload_full_catalog_at(size_t index, cudaload_entry_point* entry) {
  return api::describe_at(libraries::all, nullptr, index, entry);
}

int cudaload_parse_version(const char* text) {
  return text != nullptr ? support::parse_version(text).value_or(0) : 0;
}
