// Floating-point formats, to and from `double`, which holds the values of all of them.
#pragma once

#include "sim/ptx/compile/decoder.hpp"

namespace cudaload::sim::ptx::compile {

struct Format {
  unsigned exponent_bits;
  unsigned fraction_bits;
  bool has_infinity = true;

  [[nodiscard]] constexpr unsigned bits() const { return 1 + exponent_bits + fraction_bits; }
};

/// The format of a floating-point type, or of each half of a pair.
Format format_of(Type type);
constexpr bool is_floating(Type type) { return type >= Type::f16 && type <= Type::e5m2x2; }
constexpr bool is_pair(Type type) {
  return type == Type::f16x2 || type == Type::bf16x2 || type == Type::e4m3x2 ||
         type == Type::e5m2x2;
}

/// With `flush`, a subnormal number gives zero.
double widen(Format format, std::uint64_t bits, bool flush = false);

/// Rounds once, and applies all of the modes.
std::uint64_t narrow(Format format, double value, Modes modes = {});
std::uint64_t narrow_integer(Format format, bool negative, std::uint64_t magnitude, Modes modes);

/// Adds a step that makes a `double` of one half of a pair, or with 0 of a single value.
Operand emit_widening(Decoder& decoder, Type type, Operand value, unsigned half, bool flush);
void emit_narrowing(Decoder& decoder, Type type, Operand to, Operand value, Modes modes);

/// Takes "rn" and its like, "ftz", "sat", "relu" and "satfinite".
Modes take_modes(Decoder& decoder);

}  // namespace cudaload::sim::ptx::compile
