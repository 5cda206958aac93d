#include "sim/ptx/compile/formats.hpp"

#include <algorithm>
#include <cmath>

#include "sim/ptx/compile/lanewise.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

using std::uint64_t;

constexpr Format double_format{11, 52};

int bias_of(Format format) { return static_cast<int>(low_bits(format.exponent_bits - 1)); }

// One more is infinity, or NaN in a format without that.
uint64_t largest_of(Format format) {
  return (format.has_infinity ? low_bits(format.exponent_bits) << format.fraction_bits
                              : low_bits(format.bits() - 1)) -
         1;
}

bool rounds_outward(Rounding rounding, bool negative, bool odd, bool half, bool rest) {
  switch (rounding) {
    case Rounding::nearest: return half && (rest || odd);
    case Rounding::nearest_away: return half;
    case Rounding::zero: return false;
    default: return (half || rest) && negative == (rounding == Rounding::down);
  }
}

// The bits, without the sign, of significand * 2^exponent.
uint64_t round_magnitude(Format format, bool negative, uint64_t significand, int exponent,
                         Modes modes) {
  if (significand == 0) return 0;
  // A GPU flushes what is too small after it has been rounded to the full precision.
  const int least = (modes.flush ? 0 : 1) - bias_of(format);
  const int leading = std::max(exponent + static_cast<int>(bit_width(significand)) - 1, least);
  const int excess = leading - static_cast<int>(format.fraction_bits) - exponent;
  uint64_t kept = 0;
  if (excess <= 0) {
    kept = significand << static_cast<unsigned>(-excess);
  } else {
    const auto dropped = static_cast<unsigned>(excess);
    kept = dropped < 64 ? significand >> dropped : 0;
    const bool half = dropped <= 64 && (significand >> (dropped - 1) & 1U) != 0;
    const bool rest = (significand & low_bits(dropped - 1)) != 0;
    if (rounds_outward(modes.rounding, negative, (kept & 1U) != 0, half, rest)) ++kept;
  }
  if (leading + bias_of(format) == 0)
    return kept >> (format.fraction_bits + 1) << format.fraction_bits;
  // The leading one of a normal number adds the last 1 to its exponent.
  const uint64_t bits =
      (static_cast<uint64_t>(leading + bias_of(format) - 1) << format.fraction_bits) + kept;
  if (bits <= largest_of(format)) return bits;
  const bool overflows =
      !modes.finite && rounds_outward(modes.rounding, negative, true, true, true);
  return largest_of(format) + (overflows ? 1 : 0);
}

uint64_t sign_of(Format format, bool negative) {
  return negative ? low_bits(format.bits() - 1) + 1 : 0;
}

// A step keeps its type in Modes::detail, above the half that it reads.
Format format_in(Modes modes) { return format_of(static_cast<Type>(modes.detail / 2)); }

}  // namespace

Format format_of(Type type) {
  switch (type) {
    case Type::f16:
    case Type::f16x2: return {5, 10};
    case Type::bf16:
    case Type::bf16x2: return {8, 7};
    case Type::tf32: return {8, 10};
    case Type::f32: return {8, 23};
    case Type::e4m3x2: return {4, 3, false};
    case Type::e5m2x2: return {5, 2};
    default: return double_format;
  }
}

double widen(Format format, uint64_t bits, bool flush) {
  const uint64_t magnitude = bits & low_bits(format.bits() - 1);
  const uint64_t exponent = magnitude >> format.fraction_bits;
  const uint64_t fraction = magnitude & low_bits(format.fraction_bits);
  const unsigned spare = double_format.fraction_bits - format.fraction_bits;
  double value = 0;
  if (magnitude > largest_of(format)) {
    value = from_bits<double>((largest_of(double_format) + 1) | fraction << spare);
  } else if (exponent != 0) {
    const auto rebias = static_cast<uint64_t>(bias_of(double_format) - bias_of(format));
    value = from_bits<double>((magnitude << spare) + (rebias << double_format.fraction_bits));
  } else if (!flush && fraction != 0) {
    value = std::ldexp(static_cast<double>(fraction),
                       1 - bias_of(format) - static_cast<int>(format.fraction_bits));
  }
  return from_bits<double>(to_bits(value) | bits >> (format.bits() - 1) << 63U);
}

uint64_t narrow(Format format, double value, Modes modes) {
  if (modes.saturate) value = value > 0 ? std::min(value, 1.0) : 0;
  if (std::isnan(value)) return low_bits(format.bits() - 1);
  const bool negative = std::signbit(value);
  if (modes.relu && negative) return 0;
  if (std::isinf(value))
    return sign_of(format, negative) | (largest_of(format) + (modes.finite ? 0 : 1));
  const uint64_t fraction = to_bits(value) & low_bits(52);
  const auto exponent = static_cast<int>(to_bits(value) >> 52U & low_bits(11));
  const uint64_t significand = exponent != 0 ? fraction | uint64_t{1} << 52U : fraction;
  return sign_of(format, negative) |
         round_magnitude(format, negative, significand, std::max(exponent, 1) - 1075, modes);
}

uint64_t narrow_integer(Format format, bool negative, uint64_t magnitude, Modes modes) {
  if (modes.saturate) return narrow(format, negative || magnitude == 0 ? 0 : 1);
  return sign_of(format, negative) | round_magnitude(format, negative, magnitude, 0, modes);
}

Operand emit_widening(Decoder& decoder, Type type, Operand value, unsigned half, bool flush) {
  if (type == Type::f64 && !flush) return value;
  if (type == Type::f32 && !flush) {
    return decoder.compute(lanewise_fast([](float a) { return double{a}; }), {value});
  }
  Modes modes;
  modes.flush = flush;
  modes.detail = static_cast<unsigned>(type) * 2 + half;
  return decoder.compute(lanewise([](Modes m, uint64_t a) {
                           const Format format = format_in(m);
                           return widen(format, a >> m.detail % 2 * format.bits(), m.flush);
                         }),
                         {value}, Flow::compute, modes);
}

void emit_narrowing(Decoder& decoder, Type type, Operand to, Operand value, Modes modes) {
  if (type == Type::f64 && !modes.saturate && !modes.flush) return decoder.copy(to, value);
  modes.detail = static_cast<unsigned>(type) * 2;
  decoder
      .emit(lanewise([](Modes m, double a) { return narrow(format_in(m), a, m); }), {to}, {value})
      .modes = modes;
}

Modes take_modes(Decoder& decoder) {
  Modes modes;
  modes.rounding =
      static_cast<Rounding>(decoder.take_any({"rn", "rz", "rm", "rp", "rna"}).value_or(0));
  modes.flush = decoder.take("ftz");
  modes.saturate = decoder.take("sat");
  modes.relu = decoder.take("relu");
  modes.finite = decoder.take("satfinite");
  return modes;
}

}  // namespace cudaload::sim::ptx::compile
