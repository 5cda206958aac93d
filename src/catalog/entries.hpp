// Every entry point that cudaload exports, and look-ups by name.
// cuda.h renames entry points with macros, so include this header before it.
#pragma once

#include <cudaload/cudaload.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace cudaload::entries {

/// An entry point's position in the catalog and in the dispatch table.
enum class Slot : std::uint16_t {
#define CUDALOAD_ENTRY(symbol, ...) symbol,
#include "catalog/generated/entries.inc"
#undef CUDALOAD_ENTRY
  end
};

constexpr std::size_t index(Slot slot) { return static_cast<std::size_t>(slot); }
constexpr std::size_t slot_count = index(Slot::end);

enum class Stream : std::uint8_t { plain, ptds, ptsz };
enum class Platform : std::uint8_t { any, elf, windows };
enum class Library : std::uint8_t {
  cuda = CUDALOAD_LIBRARY_CUDA,
  video_decode = CUDALOAD_LIBRARY_VIDEO_DECODE,
  video_encode = CUDALOAD_LIBRARY_VIDEO_ENCODE,
};
constexpr std::size_t library_count = 3;

/// Holds no pointer, so that starting a program relocates nothing here.
struct Row {
  std::uint16_t name_offset;
  Slot base;          ///< The variant without a suffix.
  Slot next_variant;  ///< Chains all variants from `base` on, up to Slot::end.
  std::uint16_t since;
  std::uint16_t adopted;  ///< The header version whose base name calls this one; 0 for none.
  Stream stream;
  Library library;
  bool exported;      ///< Whether it exists on this platform.
  bool has_flavours;  ///< For a base: whether any variant is for the per-thread stream.
};

extern const std::array<Row, slot_count> rows;

inline const Row& row(Slot slot) { return rows[index(slot)]; }
const char* symbol(Slot slot);

/// Calls `visit` for each variant that shares the slot's base name.
template <typename Visit>
void for_each_variant(Slot slot, Visit visit) {
  for (Slot each = row(slot).base; each != Slot::end; each = row(each).next_variant) visit(each);
}

/// The exported symbols of one library, or of all. They are listed library by library.
struct Listing {
  const Slot* first;
  const Slot* last;
  [[nodiscard]] const Slot* begin() const { return first; }
  [[nodiscard]] const Slot* end() const { return last; }
};
Listing exported();
Listing exported(Library library);

// The look-ups give Slot::end for "none": a small std::optional is slow to return with GCC.

/// The slot of exactly that symbol.
Slot find_symbol(std::string_view name);

/// A name as users write it, in any letter case: a base name, an exact one, or `_v1` for the symbol
/// with no suffix.
struct Name {
  Slot slot;
  bool is_base;
};
Name find_name(std::string_view name);

/// The variant that a cuda.h of that version calls for a base name.
Slot called_by_header(Slot base, int version, bool per_thread);

/// The newest variant at or below a version, as cuGetProcAddress picks it.
Slot newest_variant(Slot base, int version, bool per_thread);

}  // namespace cudaload::entries
