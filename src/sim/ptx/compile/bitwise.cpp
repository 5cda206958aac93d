// Logic, shifts, and instructions that count or rearrange bits.
#include <algorithm>
#include <bitset>

#include "sim/ptx/compile/families.hpp"
#include "sim/ptx/compile/lanewise.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

constexpr Type b32 = Type::b32;

Type take_logical(Decoder& d) { return d.take_type({Type::pred, Type::b16, Type::b32, Type::b64}); }

// A step whose Modes::detail is the width of its type.
void emit_sized(Decoder& d, Handler handler, std::initializer_list<Type> types,
                Flow flow = Flow::compute) {
  d.emit_plain(handler, types, flow).modes.detail = 8 * parse::size_of(*types.begin());
}

void logic(Decoder& d) {
  const Type type = take_logical(d);
  const unsigned which = d.opcode() == "and" ? 0 : d.opcode() == "or" ? 1 : 2;
  emit_logic(d, which, type, d.out(0), d.in(1, type), d.in(2, type));
}

void complement(Decoder& d) {
  const Handler is_zero =
      lanewise([](Modes m, uint64_t a) { return (a & low_bits(m.detail)) == 0; });
  emit_sized(d, d.opcode() == "not" ? not_handler() : is_zero, {take_logical(d)});
}

void lookup(Decoder& d) {
  d.take_type({b32});
  d.emit_plain(lanewise([](uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
                 uint32_t result = 0;
                 for (unsigned row = 0; row < 8; ++row) {
                   if (has(table, row))
                     result |=
                         (has(row, 2) ? a : ~a) & (has(row, 1) ? b : ~b) & (has(row, 0) ? c : ~c);
                 }
                 return result;
               }),
               {b32, b32, b32, b32});
}

void shift_left(Decoder& d) {
  const Type type = d.take_type({Type::b16, Type::b32, Type::b64});
  d.emit_plain(lanewise_fast([](uint64_t a, uint32_t by) { return by < 64 ? a << by : 0; }),
               {type, Type::u32});
}

void shift_right(Decoder& d) {
  const Type type = d.take_type();
  d.emit_plain(by_integer(type,
                          [](auto zero) {
                            using T = decltype(zero);
                            return lanewise_fast([](T a, uint32_t by) {
                              constexpr uint32_t last = 8 * sizeof(T) - 1;
                              return static_cast<T>(
                                  by <= last || std::is_signed_v<T> ? a >> std::min(by, last) : 0);
                            });
                          }),
               {type, Type::u32});
}

// A count of bits past 31 either wraps or is held to 32. The step's `saturate` says which.
uint32_t limited(Modes modes, uint32_t count) {
  return modes.saturate ? std::min(count, 32U) : count % 32;
}

void emit_limited(Decoder& d, Handler handler, std::initializer_list<Type> types, uint32_t detail) {
  Modes& modes = d.emit_plain(handler, types).modes;
  modes.saturate = d.take_one({"wrap", "clamp"}) == 1;
  modes.detail = detail;
}

void funnel_shift(Decoder& d) {
  d.take_type({b32});
  emit_limited(d, lanewise([](Modes m, uint32_t low, uint32_t high, uint32_t by) {
                 const uint64_t both = uint64_t{high} << 32U | low;
                 return both >> (m.detail != 0 ? limited(m, by) : 32 - limited(m, by));
               }),
               {b32, b32, b32}, d.take_one({"l", "r"}));
}

void bit_mask(Decoder& d) {
  d.take_type({b32});
  emit_limited(d, lanewise([](Modes m, uint32_t start, uint32_t count) {
                 return low_bits(limited(m, count)) << limited(m, start);
               }),
               {b32, b32}, 0);
}

void extend_bits(Decoder& d) {
  emit_limited(d, lanewise([](Modes m, uint32_t a, uint32_t count) {
                 return extend(a, limited(m, count), m.detail != 0);
               }),
               {b32, b32}, is_signed(d.take_type({Type::u32, Type::s32})) ? 1 : 0);
}

void count_bits(Decoder& d) {
  const Type type = d.take_type({b32, Type::b64});
  emit_sized(d,
             d.opcode() == "popc" ? lanewise([](Modes m, uint64_t a) {
               return std::bitset<64>(a & low_bits(m.detail)).count();
             })
                                  : lanewise([](Modes m, uint64_t a) {
                                      return m.detail - bit_width(a & low_bits(m.detail));
                                    }),
             {type});
}

void reverse_bits(Decoder& d) {
  emit_sized(d, lanewise([](Modes m, uint64_t a) {
               uint64_t result = 0;
               for (unsigned i = 0; i < m.detail; ++i) result = result << 1U | (a >> i & 1U);
               return result;
             }),
             {d.take_type({b32, Type::b64})});
}

void find_top_bit(Decoder& d) {
  const Type type = d.take_type();
  d.emit_plain(by_word(type,
                       [](auto zero) {
                         using T = decltype(zero);
                         return lanewise([](Modes m, T a) -> uint32_t {
                           const bool is_negative = std::is_signed_v<T> && to_bits(a) >> 63U != 0;
                           const unsigned width = bit_width(is_negative ? ~to_bits(a) : to_bits(a));
                           return m.detail != 0 && width != 0 ? unsigned{8 * sizeof(T)} - width
                                                              : width - 1;
                         });
                       }),
               {type})
      .modes.detail = d.take("shiftamt") ? 1 : 0;
}

void find_nth_bit(Decoder& d) {
  d.take_type({b32});
  d.emit_plain(lanewise([](uint32_t mask, uint32_t base, std::int32_t nth) {
                 if (nth == 0) return base < 32 && has(mask, base) ? base : ~uint32_t{0};
                 std::int64_t left = std::abs(std::int64_t{nth});
                 for (uint32_t at = base; at<32; at = nth> 0 ? at + 1 : at - 1) {
                   if (has(mask, at) && --left == 0) return at;
                 }
                 return ~uint32_t{0};
               }),
               {b32, b32, b32});
}

void extract_field(Decoder& d) {
  const Type type = d.take_type();
  d.emit_plain(by_word(type,
                       [](auto zero) {
                         using T = decltype(zero);
                         return lanewise([](T a, uint8_t start, uint8_t length) {
                           constexpr unsigned width = 8 * sizeof(T);
                           const bool is_negative =
                               std::is_signed_v<T> && length != 0 &&
                               (to_bits(a) >> std::min(start + length - 1U, width - 1) & 1U) != 0;
                           const uint64_t inside =
                               start < width ? low_bits(std::min<unsigned>(length, width - start))
                                             : 0;
                           return (to_bits(a) >> start % 64 & inside) | (is_negative ? ~inside : 0);
                         });
                       }),
               {type, b32, b32}, Flow::copy);
}

void insert_field(Decoder& d) {
  const Type type = d.take_type({b32, Type::b64});
  d.emit_plain(lanewise([](uint64_t field, uint64_t into, uint8_t start, uint8_t length) {
                 if (start >= 64) return into;
                 const uint64_t inside = low_bits(length) << start;
                 return (into & ~inside) | (field << start & inside);
               }),
               {type, type, b32, b32}, Flow::pack);
}

// Each named mode is one of four fixed selectors.
void permute(Decoder& d) {
  static constexpr std::array<uint64_t, 6> selectors{0x6543'5432'4321'3210, 0x0123'7012'6701'5670,
                                                     0x3333'2222'1111'0000, 0x3333'3222'3211'3210,
                                                     0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
  d.take_type({b32});
  Operand selector = d.in(3, b32);
  if (const auto mode = d.take_any({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"})) {
    selector =
        d.compute(lanewise([](uint64_t all, uint32_t which) { return all >> which % 4 * 16; }),
                  {d.constant(selectors.at(*mode)), selector});
  }
  d.emit(lanewise([](uint32_t low, uint32_t high, uint32_t picks) {
           const uint64_t both = uint64_t{high} << 32U | low;
           uint32_t result = 0;
           for (unsigned i = 0; i < 4; ++i, picks >>= 4U) {
             const uint32_t byte = both >> picks % 8 * 8 & 0xffU;
             result |= (has(picks, 3) ? (byte >> 7U) * 0xff : byte) << i * 8;
           }
           return result;
         }),
         {d.out(0)}, {d.in(1, b32), d.in(2, b32), selector}, Flow::pack);
}

}  // namespace

Handler not_handler() {
  return lanewise_fast([](uint64_t a) { return ~a; });
}

void emit_logic(Decoder& decoder, unsigned which, Type type, Operand to, Operand a, Operand b) {
  const std::array handlers{lanewise_fast([](uint64_t x, uint64_t y) { return x & y; }),
                            lanewise_fast([](uint64_t x, uint64_t y) { return x | y; }),
                            lanewise_fast([](uint64_t x, uint64_t y) { return x ^ y; })};
  const std::array flows{Flow::both, type == Type::pred ? Flow::either : Flow::compute,
                         Flow::compute};
  decoder.emit(handlers.at(which), {to}, {a, b}, flows.at(which)).modes.detail =
      type == Type::pred ? 1 : 8 * parse::size_of(type);
}

void add_bitwise(Opcodes& opcodes) {
  opcodes["and"] = opcodes["or"] = opcodes["xor"] = logic;
  opcodes["not"] = opcodes["cnot"] = complement;
  opcodes["popc"] = opcodes["clz"] = count_bits;
  opcodes.insert({{"lop3", lookup},
                  {"shl", shift_left},
                  {"shr", shift_right},
                  {"shf", funnel_shift},
                  {"bmsk", bit_mask},
                  {"szext", extend_bits},
                  {"brev", reverse_bits},
                  {"bfind", find_top_bit},
                  {"fns", find_nth_bit},
                  {"bfe", extract_field},
                  {"bfi", insert_field},
                  {"prmt", permute}});
}

}  // namespace cudaload::sim::ptx::compile
