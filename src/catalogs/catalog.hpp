// The entry points of one library, and look-ups by name. generated/ has each library's.
// NVIDIA's headers rename entry points with macros, so include a generated header before them.
#pragma once

#include <cstdint>
#include <string_view>

#include "catalogs/abi.hpp"
#include "support/span.hpp"

namespace cudaload::catalogs {

/// An entry point's position in its library's catalog and tables.
using Slot = std::uint16_t;
constexpr Slot no_slot = UINT16_MAX;

/// A slot, with the type of the functions that it holds.
template <typename Signature>
struct Entry {
  Slot slot;

  constexpr operator Slot() const { return slot; }
};

enum class Stream : std::uint8_t { plain, ptds, ptsz };

/// Holds no pointer, so that starting a program relocates nothing here.
struct Row {
  std::uint16_t name_offset;
  Slot base;             ///< The variant without a suffix, if there is one.
  Slot next_variant;     ///< Chains all variants from `base` on, up to no_slot.
  std::uint16_t member;  ///< Its position in the public table.
  std::uint16_t since;
  std::uint16_t adopted;  ///< The header version whose base name calls this one; 0 for none.
  Stream stream;
  bool returns_code;  ///< Whether its result is one of the library's result codes.
};

/// An item of the index of names, which is sorted by length and then by name.
struct Key {
  std::uint16_t length;
  std::uint16_t name_offset;
  Slot slot;
};

/// From header version `adopted` on, `base` calls a function with another base name.
struct Alias {
  Slot base;
  std::uint16_t adopted;
  Slot slot;
};

struct Catalog;

/// What a name that a user wrote refers to. `catalog` is null if nothing.
struct Name {
  const Catalog* catalog = nullptr;
  Slot slot = no_slot;
  bool is_base = false;
};

struct Catalog {
  const char* names;
  support::Span<Row> rows;
  support::Span<Key> keys;
  support::Span<Slot> exported;  ///< Those that exist on this platform.
  support::Span<Alias> aliases;

  [[nodiscard]] Slot size() const { return static_cast<Slot>(rows.size()); }
  [[nodiscard]] const char* symbol(Slot slot) const { return names + rows[slot].name_offset; }

  /// Calls `visit` for each variant that shares the slot's base name.
  template <typename Visit>
  void for_each_variant(Slot slot, Visit visit) const {
    for (Slot each = rows[slot].base; each != no_slot; each = rows[each].next_variant) visit(each);
  }

  /// The slot of exactly that symbol, or no_slot.
  [[nodiscard]] Slot find_symbol(std::string_view symbol) const;

  /// A name in any letter case: a base name, an exact one, or `_v1` for the symbol with no suffix.
  [[nodiscard]] Name find_name(std::string_view name) const;

  /// The variant that a header of that version calls for a base name.
  [[nodiscard]] Slot called_by_header(Slot base, int version, bool per_thread) const;

  /// The newest variant at or below a version, as cuGetProcAddress picks it, or no_slot.
  [[nodiscard]] Slot newest_variant(Slot base, int version, bool per_thread) const;
};

/// Looks in one catalog first, and then in those of all the libraries that cudaload has.
Name find_name(std::string_view name, const Catalog& first);

/// Whether a name has the prefix of a library that this static program leaves out.
bool is_of_unlinked_library(std::string_view name);

}  // namespace cudaload::catalogs
