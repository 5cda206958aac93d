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
   exists_here(Platform::where)},
#include "catalog/generated/entries.inc"
#undef CUDALOAD_ENTRY
  }};
  for (std::size_t i = 0; i < slot_count; ++i) {
    Row& base = made[index(made[i].base)];
    if (index(made[i].base) == i) continue;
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

constexpr std::size_t bucket_count = 4096;

// Samples five letters, in either case. Names share their starts and ends too often for fewer.
constexpr std::size_t bucket_of(std::string_view name) {
  const std::size_t last = name.size() - 1;
  std::size_t hash = last;
  for (const std::size_t at : {last / 4, last / 2, last - last / 4, last - last / 8, last}) {
    hash = hash * 37 + static_cast<unsigned char>(name[at] | ('a' - 'A'));
  }
  return hash % bucket_count;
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

bool same_letters(std::string_view name, const char* other) {
  return std::memcmp(name.data(), other, name.size()) == 0 ||
         std::equal(name.begin(), name.end(), other,
                    [](char a, char b) { return lower(a) == lower(b); });
}

// Of the variants whose `date` is at or below a version, the one with the latest. The per-thread
// flavour wins where there is one.
std::optional<Slot> latest(Slot base, std::uint16_t Row::*date, int version, bool per_thread) {
  std::optional<Slot> best;
  int best_rank = 0;
  for_each_variant(base, [&](Slot slot) {
    const Row& variant = row(slot);
    const bool flavoured = variant.stream != Stream::plain;
    if (variant.*date == 0 || variant.*date > version || (flavoured && !per_thread)) return;
    const int rank = variant.*date + (flavoured ? UINT16_MAX : 0);
    if (rank <= best_rank) return;
    best = slot;
    best_rank = rank;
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

std::optional<Slot> find_symbol(std::string_view name) {
  if (name.empty()) return std::nullopt;
  for (auto at = bucket_of(name); buckets[at].slot != Slot::end; at = (at + 1) % bucket_count) {
    const Bucket& bucket = buckets[at];
    if (bucket.length == name.size() && same_letters(name, symbol(bucket.slot))) return bucket.slot;
  }
  return std::nullopt;
}

std::optional<Name> find_name(std::string_view name) {
  constexpr std::string_view first_variant = "_v1";
  const std::size_t stem = name.size() - first_variant.size();
  const bool suffixed =
      name.size() > first_variant.size() && same_letters(first_variant, name.data() + stem);
  const auto slot = find_symbol(suffixed ? name.substr(0, stem) : name);
  if (!slot) return std::nullopt;
  const bool unsuffixed = row(*slot).base == *slot;
  if (suffixed && !unsuffixed) return std::nullopt;
  return Name{*slot, unsuffixed && !suffixed};
}

Slot called_by_header(Slot base, int version, bool per_thread) {
#define CUDALOAD_ALIAS(from, adopted, to) \
  if (base == Slot::from && version >= (adopted)) return Slot::to;
#include "catalog/generated/aliases.inc"
#undef CUDALOAD_ALIAS
  // A header older than the function does not call it at all; its first variant stands in.
  const int known_from = std::max<int>(version, row(base).since);
  return latest(base, &Row::adopted, known_from, per_thread).value_or(base);
}

std::optional<Slot> newest_variant(Slot base, int version, bool per_thread) {
  bool has_flavour = false;
  for_each_variant(base, [&](Slot slot) { has_flavour |= row(slot).stream != Stream::plain; });
  const auto found = latest(base, &Row::since, version, per_thread);
  // The driver never answers a request for the per-thread stream with a legacy-stream function.
  if (found && per_thread && has_flavour && row(*found).stream == Stream::plain) {
    return std::nullopt;
  }
  return found;
}

}  // namespace cudaload::entries
