// cvt. A floating-point value passes through double, which is exact, and is then rounded once.
#include <algorithm>
#include <cmath>

#include "sim/ptx/compile/families.hpp"
#include "sim/ptx/compile/formats.hpp"
#include "sim/ptx/compile/lanewise.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

using std::int64_t;
using std::uint64_t;

/// The range of an integer type. Steps take it as constants.
struct Range {
  int64_t least;
  uint64_t most;

  explicit Range(unsigned bits, bool sign)
      : least(sign ? from_bits<int64_t>(~low_bits(bits - 1)) : 0),
        most(low_bits(sign ? bits - 1 : bits)) {}
  explicit Range(Type type) : Range(8 * parse::size_of(type), is_signed(type)) {}
};

// Gives the value of that type all 64 bits.
void emit_extension(Decoder& d, Type type, Operand to, Operand value) {
  const unsigned bits = 8 * parse::size_of(type);
  d.emit(lanewise_fast(
             [](uint64_t a, uint64_t kept, uint64_t sign) { return ((a & kept) ^ sign) - sign; }),
         {to},
         {value, d.constant(low_bits(bits)),
          d.constant(is_signed(type) ? uint64_t{1} << (bits - 1) : 0)},
         Flow::copy);
}

Operand extended(Decoder& d, Type type, Operand value) {
  const Operand result = d.temporary();
  emit_extension(d, type, result, value);
  return result;
}

Operand clamped(Decoder& d, Type from, Range range, Operand value) {
  return d.compute(lanewise([](int64_t a, bool sign, int64_t least, uint64_t most) {
                     return sign && a < 0 ? to_bits(std::max(a, least))
                                          : std::min(to_bits(a), most);
                   }),
                   {extended(d, from, value), d.constant(to_bits(is_signed(from))),
                    d.constant(to_bits(range.least)), d.constant(range.most)});
}

void between_integers(Decoder& d, Type to, Type from) {
  const Operand value = d.in(1, from);
  if (d.take("sat")) return d.copy(d.out(0), clamped(d, from, Range(to), value));
  const bool widens = parse::size_of(to) > parse::size_of(from);
  if (widens && (parse::size_of(to) == 8 || !is_signed(from)))
    return emit_extension(d, from, d.out(0), value);
  emit_extension(d, to, d.out(0), widens ? extended(d, from, value) : value);
}

void from_integer(Decoder& d, Type to, Type from) {
  if (is_pair(to) || to == Type::tf32) Decoder::refuse();
  Modes modes = take_modes(d);
  modes.detail = static_cast<unsigned>(to);
  d.emit(lanewise([](Modes m, int64_t a, bool sign) {
           const bool negative = sign && a < 0;
           return narrow_integer(format_of(static_cast<Type>(m.detail)), negative,
                                 negative ? 0 - to_bits(a) : to_bits(a), m);
         }),
         {d.out(0)}, {extended(d, from, d.in(1, from)), d.constant(to_bits(is_signed(from)))})
      .modes = modes;
}

Operand rounded_to_whole(Decoder& d, unsigned mode, Operand value) {
  const std::array handlers{lanewise([](double a) { return std::nearbyint(a); }),
                            lanewise([](double a) { return std::trunc(a); }),
                            lanewise([](double a) { return std::floor(a); }),
                            lanewise([](double a) { return std::ceil(a); })};
  return d.compute(handlers.at(mode), {value});
}

std::optional<unsigned> take_whole_mode(Decoder& d) {
  return d.take_any({"rni", "rzi", "rmi", "rpi"});
}

void to_integer(Decoder& d, Type to, Type from) {
  const auto mode = take_whole_mode(d);
  if (!mode || is_pair(from) || from == Type::tf32) Decoder::refuse();
  d.take("sat");
  const bool flush = d.take("ftz") && from == Type::f32;
  const Operand whole = rounded_to_whole(d, *mode, emit_widening(d, from, d.in(1, from), 0, flush));
  const Range range(to);
  const unsigned bits = 8 * parse::size_of(to);
  const uint64_t for_nan =
      from == Type::f64 || bits == 64 ? extend(uint64_t{1} << (bits - 1), bits, is_signed(to)) : 0;
  d.emit(lanewise([](double a, int64_t least, uint64_t most, uint64_t nan) {
           if (std::isnan(a)) return nan;
           if (a >= static_cast<double>(most)) return most;
           if (a <= static_cast<double>(least)) return to_bits(least);
           return a < 0 ? to_bits(static_cast<int64_t>(a)) : static_cast<uint64_t>(a);
         }),
         {d.out(0)},
         {whole, d.constant(to_bits(range.least)), d.constant(range.most), d.constant(for_nan)});
}

// "ftz" is only about values in single precision, and GPUs ignore it on the way to half precision.
void between_floats(Decoder& d, Type to, Type from) {
  const auto whole = take_whole_mode(d);
  Modes modes = take_modes(d);
  const bool flushes_source = modes.flush && from == Type::f32 && to != Type::f16;
  modes.flush = modes.flush && to == Type::f32;
  const auto convert = [&](std::size_t source, unsigned half, Operand result) {
    Operand value = emit_widening(d, from, d.in(source, from), half, flushes_source);
    if (whole) value = rounded_to_whole(d, *whole, value);
    emit_narrowing(d, to, result, value, modes);
    return result;
  };
  if (from == Type::tf32 || (is_pair(from) && !is_pair(to))) Decoder::refuse();
  if (to == Type::tf32) {
    d.emit(lanewise([](uint64_t a) { return a << 13U; }), {d.out(0)},
           {convert(1, 0, d.temporary())});
  } else if (!is_pair(to)) {
    convert(1, 0, d.out(0));
  } else {
    const Operand high = convert(1, is_pair(from) ? 1 : 0, d.temporary());
    const Operand low = convert(is_pair(from) ? 1 : 2, 0, d.temporary());
    d.emit(lanewise([](Modes m, uint64_t a, uint64_t b) { return a << m.detail | b; }), {d.out(0)},
           {high, low}, Flow::pack)
        .modes.detail = format_of(to).bits();
  }
}

// Two integers are held to a narrow range, and shifted into a third.
void pack(Decoder& d) {
  const unsigned kind = d.take_one({"u16", "s16", "u8", "s8", "u4", "s4", "u2", "s2"});
  const unsigned bits = 16U >> kind / 2;
  d.take_one({"sat"});
  d.take_type({Type::s32});
  const Operand rest = bits == 16 ? d.constant(0) : d.in(3, d.take_type({Type::b32}));
  const Range range(bits, kind % 2 != 0);
  d.emit(lanewise([](Modes m, uint64_t a, uint64_t b, uint64_t c) {
           return (c << m.detail | (a & low_bits(m.detail))) << m.detail | (b & low_bits(m.detail));
         }),
         {d.out(0)},
         {clamped(d, Type::s32, range, d.in(1, Type::s32)),
          clamped(d, Type::s32, range, d.in(2, Type::s32)), rest},
         Flow::pack)
      .modes.detail = bits;
}

void convert(Decoder& d) {
  if (d.take("pack")) return pack(d);
  const Type to = d.take_type();
  const Type from = d.take_type();
  if (is_integer(to) && is_integer(from)) return between_integers(d, to, from);
  if (is_floating(to) && is_integer(from)) return from_integer(d, to, from);
  if (is_integer(to) && is_floating(from)) return to_integer(d, to, from);
  if (!is_floating(to) || !is_floating(from)) Decoder::refuse();
  between_floats(d, to, from);
}

}  // namespace

void add_conversions(Opcodes& opcodes) { opcodes["cvt"] = convert; }

}  // namespace cudaload::sim::ptx::compile
