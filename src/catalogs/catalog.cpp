#include "catalogs/catalog.hpp"

#include <algorithm>

#include "catalogs/generated/all.hpp"
#include "support/strings.hpp"

namespace cudaload::catalogs {
namespace {

std::string_view name_of(const Catalog& catalog, const Key& key) {
  return {catalog.names + key.name_offset, key.length};
}

Slot find_in_any_case(const Catalog& catalog, std::string_view name) {
  if (const Slot slot = catalog.find_symbol(name); slot != no_slot) return slot;
  const Key* key = std::partition_point(catalog.keys.begin(), catalog.keys.end(),
                                        [&](const Key& each) { return each.length < name.size(); });
  for (; key != catalog.keys.end() && key->length == name.size(); ++key) {
    if (support::same_in_any_case(name, name_of(catalog, *key))) return key->slot;
  }
  return no_slot;
}

// Of the variants whose `date` is at or below a version, the one with the latest. As in the
// driver, a function that has a per-thread flavour is given only in the flavour asked for.
Slot latest(const Catalog& catalog, Slot base, std::uint16_t Row::*date, int version,
            bool per_thread) {
  bool flavoured = false;
  if (per_thread) {
    catalog.for_each_variant(
        base, [&](Slot slot) { flavoured |= catalog.rows[slot].stream != Stream::plain; });
  }
  Slot best = no_slot;
  int best_date = 0;
  catalog.for_each_variant(base, [&](Slot slot) {
    const Row& variant = catalog.rows[slot];
    if ((variant.stream != Stream::plain) != flavoured) return;
    if (variant.*date > version || variant.*date <= best_date) return;
    best = slot;
    best_date = variant.*date;
  });
  return best;
}

}  // namespace

Slot Catalog::find_symbol(std::string_view symbol) const {
  const Key* found = std::partition_point(keys.begin(), keys.end(), [&](const Key& key) {
    return key.length != symbol.size() ? key.length < symbol.size() : name_of(*this, key) < symbol;
  });
  return found != keys.end() && name_of(*this, *found) == symbol ? found->slot : no_slot;
}

Name Catalog::find_name(std::string_view name) const {
  if (const Slot slot = find_in_any_case(*this, name); slot != no_slot) {
    return {this, slot, rows[slot].base == slot};
  }
  if (!support::ends_with(name, "_v1") && !support::ends_with(name, "_V1")) return {};
  const Slot slot = find_in_any_case(*this, name.substr(0, name.rfind('_')));
  return slot != no_slot && rows[slot].base == slot ? Name{this, slot, false} : Name{};
}

Slot Catalog::called_by_header(Slot base, int version, bool per_thread) const {
  for (const Alias& alias : aliases) {
    if (alias.base == base && version >= alias.adopted) return alias.slot;
  }
  Slot slot = latest(*this, base, &Row::adopted, version, per_thread);
  // A header older than the function does not call it at all; its first variant stands in.
  if (slot == no_slot) slot = latest(*this, base, &Row::adopted, rows[base].since, per_thread);
  return slot != no_slot ? slot : base;
}

Slot Catalog::newest_variant(Slot base, int version, bool per_thread) const {
  return latest(*this, base, &Row::since, version, per_thread);
}

Name find_name(std::string_view name, const Catalog& first) {
  Name found = first.find_name(name);
  for (const Catalog* other : all) {
    if (found.catalog == nullptr && other != nullptr && other != &first)
      found = other->find_name(name);
  }
  return found;
}

bool is_of_unlinked_library(std::string_view name) {
  support::take_prefix(name, "__");
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i] == nullptr &&
        support::same_in_any_case(name.substr(0, prefixes[i].size()), prefixes[i]))
      return true;
  }
  return false;
}

}  // namespace cudaload::catalogs
