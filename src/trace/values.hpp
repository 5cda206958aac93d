// Gets the values that a trace shows out of a call.
//
// A pointer is followed only after the call, and only if its result proves that the library has
// followed it too. So one that the library would have refused, or never looked at, does no harm.
#pragma once

#include <optional>
#include <string_view>

#include "trace/call.hpp"

namespace cudaload::trace {

/// Longer text is cut.
constexpr std::size_t longest_text = 512;

/// A field's value, or nothing if it is not known. For text it is the address, and for a kernel
/// that of its `Kernel`.
std::optional<Word> fetch(const Call& call, const Field& field);

/// How many bytes it has copied, set or allocated.
Word bytes_of(const Call& call);

/// The most words that capture() writes for any point.
std::size_t longest_capture();

struct Captured {
  Word* end;
  std::uint32_t known;  ///< A bit for each field that fetch() gave.
};

/// Copies all the fields' values, so that they can be shown after the call's memory is gone.
Captured capture(const Call& call, Word* into);

struct Value {
  const Field& field;
  bool is_known;
  Word word;  ///< The argument itself, if the value is not known.
  std::string_view text;
  bool is_cut;
};

/// Takes the next value out of what capture() wrote.
Value take_value(const Field& field, bool is_known, const Word*& from);

}  // namespace cudaload::trace
