#include "catalog/entries.hpp"

#include <algorithm>
#include <cstring>

#include "platform/target.hpp"

namespace cudaload::entries {
namespace {

// One member for each name, so that a row can point at it with a small offset.
struct Names {
#define CUDALOAD_ENTRY(symbol, ...) char symbol[sizeof(#symbol)] = #symbol;  // NOLINT
#include "catalog/generated/entries.inc"
#undef CUDALOAD_ENTRY
};
constexpr Names names;
static_assert(sizeof(Names) <= UINT16_MAX);

constexpr bool exists_here(Platform where) {
  return where == Platform::any || (where == Platform::windows) == platform::is_windows;
}

constexpr std::array<Row, slot_count> make_rows() {
  std::array<Row, slot_count> made{{
#define CUDALOAD_ENTRY(symbol, base, since, adopted, stream, library, where, ...) \
  {offsetof(Names, symbol),                                                       \
   Slot::base,                                                                    \
   Slot::end,                                                                     \
   since,                                                                         \
   adopted,                                                                       \
   Stream::stream,                                                                \
   Library::library,                                                              \
   exists_here(Platform::where),                                                  \
   false},
#include "catalog/generated/entries.inc"
#undef CUDALOAD_ENTRY
  }};
  for (std::size_t i = 0; i < slot_count; ++i) {
    Row& base = made[index(made[i].base)];
    if (index(made[i].base) == i) continue;
    base.has_flavours = base.has_flavours || made[i].stream != Stream::plain;
    made[i].next_variant = base.next_variant;
    base.next_variant = static_cast<Slot>(i);
  }
  return made;
}

struct ByLibrary {
  std::array<Slot, slot_count> slots;
  std::array<std::size_t, library_count + 1> starts;
};

constexpr ByLibrary by_library = [] {
  const auto all = make_rows();
  ByLibrary made{};
  std::size_t count = 0;
  for (std::size_t library = 0; library < library_count; ++library) {
    for (std::size_t i = 0; i < slot_count; ++i) {
      if (all[i].exported && all[i].library == static_cast<Library>(library)) {
        made.slots[count++] = static_cast<Slot>(i);
      }
    }
    made.starts[library + 1] = count;
  }
  return made;
}();

constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 'a' - 'A') : c; }

constexpr unsigned bucket_bits = 12;
constexpr std::size_t bucket_count = std::size_t{1} << bucket_bits;

// Four bytes of a name, in lower case. Compilers make this one load.
constexpr std::uint64_t four_at(const char* text) {
  const auto byte = [text](unsigned at) {
    return std::uint32_t{static_cast<unsigned char>(text[at])} << (8 * at);
  };
  return byte(0) | byte(1) | byte(2) | byte(3) | 0x20202020U;
}

constexpr std::size_t shortest_name = sizeof("cuInit") - 1;

// Samples the start, the middle and the end. Names share any two of those too often.
constexpr std::size_t bucket_of(std::string_view name) {
  const char* text = name.data();
  const std::uint64_t ends = four_at(text + 2) << 32U | four_at(text + name.size() - 4);
  const std::uint64_t middle = four_at(text + name.size() / 2 - 1) << 16U | name.size();
  return (ends * 0x9e3779b97f4a7c15U + middle * 0xc2b2ae3d27d4eb4fU) >> (64 - bucket_bits);
}

struct Bucket {
  Slot slot = Slot::end;
  std::uint8_t length = 0;
};

constexpr auto buckets = [] {
  constexpr std::array<std::string_view, slot_count> symbols{{
#define CUDALOAD_ENTRY(symbol, ...) {#symbol, sizeof(#symbol) - 1},
#include "catalog/generated/entries.inc"
#undef CUDALOAD_ENTRY
  }};
  std::array<Bucket, bucket_count> made{};
  for (std::size_t i = 0; i < slot_count; ++i) {
    std::size_t at = bucket_of(symbols[i]);
    while (made[at].slot != Slot::end) at = (at + 1) % bucket_count;
    made[at] = {static_cast<Slot>(i), static_cast<std::uint8_t>(symbols[i].size())};
  }
  return made;
}();

bool same_bytes(std::string_view name, const char* other) {
  return std::memcmp(name.data(), other, name.size()) == 0;
}

bool same_letters(std::string_view name, const char* other) {
  return same_bytes(name, other) || std::equal(name.begin(), name.end(), other,
                                               [](char a, char b) { return lower(a) == lower(b); });
}

template <bool (*same)(std::string_view, const char*)>
Slot find(std::string_view name) {
  if (name.size() < shortest_name) return Slot::end;
  for (auto at = bucket_of(name); buckets[at].slot != Slot::end; at = (at + 1) % bucket_count) {
    const Bucket& bucket = buckets[at];
    if (bucket.length == name.size() && same(name, symbol(bucket.slot))) return bucket.slot;
  }
  return Slot::end;
}

// Of the variants whose `date` is at or below a version, the one with the latest. As in the
// driver, a function that has a per-thread flavour is given only in the flavour asked for.
template <std::uint16_t Row::*date>
Slot latest(Slot base, int version, bool per_thread) {
  const bool flavoured = per_thread && row(base).has_flavours;
  Slot best = Slot::end;
  int best_date = 0;
  for_each_variant(base, [&](Slot slot) {
    const Row& variant = row(slot);
    if ((variant.stream != Stream::plain) != flavoured) return;
    if (variant.*date > version || variant.*date <= best_date) return;
    best = slot;
    best_date = variant.*date;
  });
  return best;
}

}  // namespace

constexpr std::array<Row, slot_count> rows = make_rows();

const char* symbol(Slot slot) {
  return reinterpret_cast<const char*>(&names) + row(slot).name_offset;
}

Listing exported() {
  return {by_library.slots.data(), by_library.slots.data() + by_library.starts.back()};
}

Listing exported(Library library) {
  const auto at = static_cast<std::size_t>(library);
  const Slot* slots = by_library.slots.data();
  return {slots + by_library.starts[at], slots + by_library.starts[at + 1]};
}

Slot find_symbol(std::string_view name) { return find<same_bytes>(name); }

Name find_name(std::string_view name) {
  if (const Slot slot = find<same_letters>(name); slot != Slot::end) {
    return {slot, row(slot).base == slot};
  }
  constexpr std::string_view first_variant = "_v1";
  const std::size_t stem = name.size() - first_variant.size();
  const bool suffixed =
      name.size() > first_variant.size() && same_letters(first_variant, name.data() + stem);
  const Slot slot = suffixed ? find<same_letters>(name.substr(0, stem)) : Slot::end;
  return {slot != Slot::end && row(slot).base == slot ? slot : Slot::end, false};
}

Slot called_by_header(Slot base, int version, bool per_thread) {
#define CUDALOAD_ALIAS(from, adopted, to) \
  if (base == Slot::from && version >= (adopted)) return Slot::to;
#include "catalog/generated/aliases.inc"
#undef CUDALOAD_ALIAS
  // A header older than the function does not call it at all; its first variant stands in.
  const Slot slot =
      latest<&Row::adopted>(base, std::max<int>(version, row(base).since), per_thread);
  return slot != Slot::end ? slot : base;
}

Slot newest_variant(Slot base, int version, bool per_thread) {
  return latest<&Row::since>(base, version, per_thread);
}

}  // namespace cudaload::entries
