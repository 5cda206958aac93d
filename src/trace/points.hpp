// What a trace knows of each entry point. tools/catalog/shown.py decides it, for generated/.
#pragma once

#include <cstdint>
#include <string_view>

#include "support/span.hpp"

namespace cudaload::trace {

/// Holds any argument: a number, an address, a double's bits, or the address of a structure.
using Word = std::uint64_t;

struct Name {
  std::uint32_t value;
  const char* text;
};

/// Sorted by value.
using Names = support::Span<Name>;

/// Where a value is.
enum class Access : std::uint8_t {
  value,    ///< It is the argument.
  member,   ///< In a structure that is the argument.
  input,    ///< Behind the argument, where the call reads it.
  output,   ///< Behind the argument, once the call has succeeded.
  buffer,   ///< The same for text, of at most as many bytes as the partner says.
  sum,      ///< The sum of an array of sizes, whose length is the partner.
  product,  ///< The call's bytes.
  result,   ///< What a function returns, if that is no result code.
};

enum class Kind : std::uint8_t {
  integer,
  natural,
  real,
  address,
  enumeration,
  flags,
  text,
  kernel,
  opaque,
};

struct Field {
  /// Such as "hStream", or "config.grid" for a member. Empty for a further dimension of a shape.
  const char* name;
  Access access;
  Kind kind;
  std::uint8_t parameter;
  std::uint8_t size;     ///< In memory. Zero for text that the argument itself points to.
  std::uint8_t partner;  ///< Another parameter.
  bool is_factor;        ///< Of the call's bytes.
  std::uint16_t offset;
  std::uint16_t names;  ///< In `name_lists`.
};

struct Point {
  const char* symbol;
  const char* base;
  const char* library;
  support::Span<Field> fields;
  std::uint16_t codes;  ///< In `name_lists`; zero if the result is no code.
  std::uint16_t signature;
  std::uint8_t element_size;  ///< The last factor of its bytes; zero if it has none.
};

/// Those of every library, sorted by symbol.
extern const support::Span<Point> points;

/// The first is empty.
extern const support::Span<Names> name_lists;

inline std::size_t number_of(const Point& point) {
  return static_cast<std::size_t>(&point - points.begin());
}

/// The point of exactly that symbol, or null.
const Point* find_point(std::string_view symbol);

/// Null if the value has no name.
const char* name_of(Names names, Word value);

}  // namespace cudaload::trace
