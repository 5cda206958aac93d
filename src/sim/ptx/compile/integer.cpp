// Integer arithmetic. A sum or a product's low half is the same at any width, so it is done once.
#include <algorithm>
#include <limits>

#include "sim/ptx/compile/families.hpp"
#include "sim/ptx/compile/lanewise.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

using std::int32_t;
using std::int64_t;
using std::uint32_t;
using std::uint64_t;

Type take_integer(Decoder& d) {
  return d.take_type({Type::u16, Type::u32, Type::u64, Type::s16, Type::s32, Type::s64});
}

int32_t saturate(int64_t value) {
  return static_cast<int32_t>(std::clamp<int64_t>(value, INT32_MIN, INT32_MAX));
}

Handler saturating_add() {
  return lanewise([](int32_t a, int32_t b) { return saturate(int64_t{a} + b); });
}

template <typename T>
T high_product(T a, T b) {
  const uint64_t x = to_bits(a);
  const uint64_t y = to_bits(b);
  if constexpr (sizeof(T) < 8) {
    return static_cast<T>(x * y >> 8 * sizeof(T));
  } else {
    constexpr uint64_t half = low_bits(32);
    const uint64_t first = (x >> 32U) * (y & half) + ((x & half) * (y & half) >> 32U);
    const uint64_t second = (x & half) * (y >> 32U) + (first & half);
    uint64_t high = (x >> 32U) * (y >> 32U) + (first >> 32U) + (second >> 32U);
    if constexpr (std::is_signed_v<T>) high -= (a < 0 ? y : 0) + (b < 0 ? x : 0);
    return static_cast<T>(high);
  }
}

// For an instruction of two sources, on one value or on each half of a pair.
void emit_binary(Decoder& d, Type type, Handler handler, Modes modes = {}) {
  if (type != Type::u16x2 && type != Type::s16x2) {
    d.emit_plain(handler, {type, type}).modes = modes;
    return;
  }
  const Operand a = d.in(1, type);
  const Operand b = d.in(2, type);
  const Operand low = d.compute(handler, {a, b}, Flow::compute, modes);
  const Operand high =
      d.compute(handler, {upper_half(d, a), upper_half(d, b)}, Flow::compute, modes);
  join_halves(d, d.out(0), low, high);
}

// The carry of a sum, or the borrow of a difference, is kept for the next instruction.
void emit_with_carry(Decoder& d, Type type, bool subtracts, Operand a, Operand b) {
  if (parse::size_of(type) < 4) Decoder::refuse();
  const Operand carry_in = d.opcode().back() == 'c' ? d.carry() : d.constant(0);
  Modes modes;
  modes.detail = 8 * parse::size_of(type);
  const Handler overflows = subtracts ? lanewise([](Modes m, uint64_t x, uint64_t y, bool borrow) {
    return (x & low_bits(m.detail)) < (y & low_bits(m.detail)) ||
           (borrow && ((x ^ y) & low_bits(m.detail)) == 0);
  })
                                      : lanewise([](Modes m, uint64_t x, uint64_t y, bool carry) {
                                          const uint64_t room = ~x & low_bits(m.detail);
                                          return (y & low_bits(m.detail)) > room ||
                                                 (carry && (y & low_bits(m.detail)) == room);
                                        });
  const Operand carry_out = d.compute(overflows, {a, b, carry_in}, Flow::compute, modes);
  d.emit(subtracts
             ? lanewise([](uint64_t x, uint64_t y, bool borrow) { return x - y - to_bits(borrow); })
             : lanewise([](uint64_t x, uint64_t y, bool carry) { return x + y + to_bits(carry); }),
         {d.out(0)}, {a, b, carry_in});
  if (d.take("cc")) d.copy(d.carry(), carry_out);
}

bool uses_carry(const Decoder& d) { return d.has("cc") || d.opcode().back() == 'c'; }

void add_or_subtract(Decoder& d) {
  if (has_floating_type(d)) return decode_floating_arithmetic(d);
  const bool subtracts = d.opcode()[0] == 's';
  const Type type = d.has("u16x2") || d.has("s16x2") ? d.take_type() : take_integer(d);
  if (uses_carry(d)) return emit_with_carry(d, type, subtracts, d.in(1, type), d.in(2, type));
  if (type == Type::s32 && d.take("sat")) {
    return emit_binary(d, type,
                       subtracts
                           ? lanewise([](int32_t a, int32_t b) { return saturate(int64_t{a} - b); })
                           : saturating_add());
  }
  emit_binary(
      d, type,
      subtracts ? lanewise_fast([](uint64_t a, uint64_t b) { return a - b; }) : add_handler());
}

Handler product_handler(Type type, unsigned part) {
  if (part == 0) return lanewise_fast([](uint64_t a, uint64_t b) { return a * b; });
  return by_integer(type, [&](auto zero) {
    using T = decltype(zero);
    if (part == 1) return lanewise([](T a, T b) { return high_product(a, b); });
    if constexpr (sizeof(T) == 8) {
      Decoder::refuse();
    } else {
      return lanewise_fast([](T a, T b) { return to_bits(a) * to_bits(b); });
    }
  });
}

Handler product_of_24_bits(Type type, unsigned part, Modes& modes) {
  if (parse::size_of(type) != 4 || part == 2) Decoder::refuse();
  modes.detail = part * 16;
  if (is_signed(type)) {
    return lanewise([](Modes m, uint64_t a, uint64_t b) {
      return extend(a, 24, true) * extend(b, 24, true) >> m.detail;
    });
  }
  return lanewise([](Modes m, uint64_t a, uint64_t b) {
    return extend(a, 24, false) * extend(b, 24, false) >> m.detail;
  });
}

// mul, mad, madc, mul24 and mad24.
void multiply(Decoder& d) {
  if (has_floating_type(d)) return decode_floating_arithmetic(d);
  const unsigned part = d.take_one({"lo", "hi", "wide"});
  const Type type = take_integer(d);
  const bool is_short = d.opcode().back() == '4';
  Modes modes;
  const Handler product =
      is_short ? product_of_24_bits(type, part, modes) : product_handler(type, part);
  if (d.opcode()[1] == 'u') return emit_binary(d, type, product, modes);
  if (part == 0 && !is_short && !uses_carry(d)) {
    d.emit_plain(lanewise_fast([](uint64_t a, uint64_t b, uint64_t c) { return a * b + c; }),
                 {type, type, type});
    return;
  }
  const Operand result = d.compute(product, {d.in(1, type), d.in(2, type)}, Flow::compute, modes);
  const Operand addend = d.in(3, type);
  if (uses_carry(d)) return emit_with_carry(d, type, false, result, addend);
  const bool saturates = type == Type::s32 && part == 1 && d.take("sat");
  d.emit(saturates ? saturating_add() : add_handler(), {d.out(0)}, {result, addend});
}

// PTX leaves a division by zero open. GPUs give all ones.
void divide(Decoder& d) {
  if (has_floating_type(d)) return decode_floating_arithmetic(d);
  const Type type = take_integer(d);
  Modes modes;
  modes.detail = d.opcode() == "rem" ? 1 : 0;
  emit_binary(d, type,
              by_integer(type,
                         [](auto zero) {
                           using T = decltype(zero);
                           return lanewise([](Modes m, T a, T b) {
                             if (b == 0) return ~uint64_t{0};
                             if (std::is_signed_v<T> && b == static_cast<T>(-1))
                               return m.detail != 0 ? 0 : 0 - to_bits(a);
                             return m.detail != 0 ? to_bits(a % b) : to_bits(a / b);
                           });
                         }),
              modes);
}

void change_sign(Decoder& d) {
  if (has_floating_type(d)) return decode_floating_arithmetic(d);
  const Type type = d.take_type({Type::s16, Type::s32, Type::s64});
  const Handler absolute =
      lanewise([](Modes m, uint64_t a) { return (a >> m.detail & 1U) != 0 ? 0 - a : a; });
  d.emit_plain(d.opcode() == "abs" ? absolute : lanewise([](uint64_t a) { return 0 - a; }), {type})
      .modes.detail = 8 * parse::size_of(type) - 1;
}

void extreme(Decoder& d) {
  if (has_floating_type(d)) return decode_floating_arithmetic(d);
  const Type type = d.take_type();
  const Type own = type == Type::u16x2 ? Type::u16 : type == Type::s16x2 ? Type::s16 : type;
  Modes modes;
  modes.relu = is_signed(type) && d.take("relu");
  modes.detail = d.opcode() == "max" ? 1 : 0;
  emit_binary(d, type,
              by_integer(own,
                         [](auto zero) {
                           using T = decltype(zero);
                           return lanewise([](Modes m, T a, T b) {
                             const T chosen = m.detail != 0 ? std::max(a, b) : std::min(a, b);
                             return m.relu ? std::max(chosen, T{0}) : chosen;
                           });
                         }),
              modes);
}

void absolute_difference(Decoder& d) {
  const Type type = take_integer(d);
  d.emit_plain(by_integer(type,
                          [](auto zero) {
                            using T = decltype(zero);
                            return lanewise([](T a, T b, uint64_t c) {
                              return c + to_bits(std::max(a, b)) - to_bits(std::min(a, b));
                            });
                          }),
               {type, type, type});
}

}  // namespace

Handler add_handler() {
  return lanewise_fast([](uint64_t a, uint64_t b) { return a + b; });
}

void add_integer(Opcodes& opcodes) {
  for (const char* name : {"add", "addc", "sub", "subc"}) opcodes[name] = add_or_subtract;
  for (const char* name : {"mul", "mad", "madc", "mul24", "mad24"}) opcodes[name] = multiply;
  opcodes["div"] = opcodes["rem"] = divide;
  opcodes["abs"] = opcodes["neg"] = change_sign;
  opcodes["min"] = opcodes["max"] = extreme;
  opcodes["sad"] = absolute_difference;
}

}  // namespace cudaload::sim::ptx::compile
