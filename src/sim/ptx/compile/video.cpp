// The instructions that work on the bytes and halves of words: video and dot products.
#include <algorithm>

#include "sim/ptx/compile/families.hpp"
#include "sim/ptx/compile/lanewise.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

using std::int64_t;
using std::uint32_t;
using std::uint64_t;

/// How the packed instructions see their sources, in Modes::detail.
struct Packing {
  unsigned bits;  ///< Of a part of the first source.
  bool a_signed;
  bool b_signed;
  bool result_signed;
  unsigned operation;

  [[nodiscard]] uint32_t encode() const {
    return operation << 8U | bits | (a_signed ? 1U : 0U) | (b_signed ? 2U : 0U) |
           (result_signed ? 4U : 0U);
  }
  static Packing decode(uint32_t detail) {
    return {detail & 24U, (detail & 1U) != 0, (detail & 2U) != 0, (detail & 4U) != 0, detail >> 8U};
  }
};

bool take_signedness(Decoder& d) { return is_signed(d.take_type({Type::u32, Type::s32})); }

void dot_product(Decoder& d) {
  const bool has_four = d.opcode() == "dp4a";
  const Packing packing{has_four ? 8U : 16U, take_signedness(d), take_signedness(d), false,
                        has_four ? 0 : d.take_one({"lo", "hi"})};
  d.emit_plain(lanewise([](Modes m, uint32_t a, uint32_t b, uint64_t sum) {
                 const Packing own = Packing::decode(m.detail);
                 for (unsigned i = 0; i < 32 / own.bits; ++i) {
                   sum += extend(a >> i * own.bits, own.bits, own.a_signed) *
                          extend(b >> (i + 2 * own.operation) * 8, 8, own.b_signed);
                 }
                 return sum;
               }),
               {Type::u32, Type::u32, Type::u32})
      .modes.detail = packing.encode();
}

constexpr std::array<std::string_view, 7> video_names{"vadd", "vsub", "vavrg", "vabsdiff",
                                                      "vmin", "vmax", "vset"};
constexpr unsigned video_set = 6;
constexpr unsigned video_accumulates = 16;

unsigned video_operation(std::string_view name) {
  return static_cast<unsigned>(std::find(video_names.begin(), video_names.end(), name) -
                               video_names.begin());
}

int64_t video_result(unsigned operation, int64_t a, int64_t b) {
  const std::array comparisons{a == b, a != b, (a < b), a <= b, (a > b), a >= b};
  switch (operation) {
    case 0: return a + b;
    case 1: return a - b;
    case 2: return a + b >= 0 ? (a + b + 1) / 2 : (a + b - 1) / 2;
    case 3: return std::max(a, b) - std::min(a, b);
    case 4: return std::min(a, b);
    case 5: return std::max(a, b);
    default: return comparisons[operation - video_set] ? 1 : 0;
  }
}

// The video instructions on two or four parts, without selectors.
void packed_video(Decoder& d) {
  unsigned operation = video_operation(d.opcode().substr(0, d.opcode().size() - 1));
  const bool result_signed = operation != video_set && take_signedness(d);
  if (operation == video_set) operation += d.take_one({"eq", "ne", "lt", "le", "gt", "ge"});
  Modes modes;
  modes.saturate = d.take("sat");
  if (!modes.saturate && d.take("add")) operation += video_accumulates;
  modes.detail = Packing{d.opcode().back() == '4' ? 8U : 16U, take_signedness(d),
                         take_signedness(d), result_signed, operation}
                     .encode();
  d.emit_plain(lanewise([](Modes m, uint32_t a, uint32_t b, uint64_t c) {
                 const Packing own = Packing::decode(m.detail);
                 const bool accumulates = own.operation >= video_accumulates;
                 const auto most =
                     from_bits<int64_t>(low_bits(own.result_signed ? own.bits - 1 : own.bits));
                 uint64_t result = accumulates ? c : 0;
                 for (unsigned shift = 0; shift < 32; shift += own.bits) {
                   int64_t part =
                       video_result(own.operation % video_accumulates,
                                    from_bits<int64_t>(extend(a >> shift, own.bits, own.a_signed)),
                                    from_bits<int64_t>(extend(b >> shift, own.bits, own.b_signed)));
                   if (m.saturate)
                     part = std::clamp<int64_t>(part, own.result_signed ? -most - 1 : 0, most);
                   result +=
                       accumulates ? to_bits(part) : (to_bits(part) & low_bits(own.bits)) << shift;
                 }
                 return result;
               }),
               {Type::u32, Type::u32, Type::u32})
      .modes = modes;
}

// The word, or the byte or half that follows its name, as a number of 64 bits.
Operand selected(Decoder& d, std::size_t index, bool is_signed) {
  constexpr std::array<std::string_view, 7> selectors{"b0", "b1", "b2", "b3", "h0", "h1", ""};
  parse::Operand syntax = d.operand(index);
  const auto which = static_cast<unsigned>(
      std::find(selectors.begin(), selectors.end(), std::exchange(syntax.component, {})) -
      selectors.begin());
  if (which == selectors.size()) Decoder::refuse();
  const unsigned bits = which < 4 ? 8 : which < 6 ? 16 : 32;
  return d.compute(lanewise([](uint64_t a, unsigned shift, unsigned count, bool sign) {
                     return extend(a >> shift, count, sign);
                   }),
                   {d.in(syntax, Type::u32), d.constant(which % 4 * bits % 32), d.constant(bits),
                    d.constant(to_bits(is_signed))});
}

// Those on one value, which may then be added to a third. CUB before 3.0 shifts with them.
void scalar_video(Decoder& d) {
  take_signedness(d);
  const Operand a = selected(d, 1, take_signedness(d));
  Operand b = selected(d, 2, take_signedness(d));
  Handler handler =
      lanewise([](Modes m, int64_t x, int64_t y) { return video_result(m.detail, x, y); });
  if (d.opcode() == "vshl" || d.opcode() == "vshr") {
    b = d.compute(d.take_one({"wrap", "clamp"}) == 0
                      ? lanewise([](uint32_t by) { return by % 32; })
                      : lanewise([](uint32_t by) { return std::min(by, 32U); }),
                  {b});
    handler = d.opcode() == "vshl" ? lanewise([](uint64_t x, uint32_t by) { return x << by; })
                                   : lanewise([](int64_t x, uint32_t by) { return x >> by; });
  }
  Modes modes;
  modes.detail = video_operation(d.opcode());
  const Operand result = d.compute(handler, {a, b}, Flow::compute, modes);
  d.emit(add_handler(), {d.out(0)}, {result, d.take("add") ? d.in(3, Type::u32) : d.constant(0)});
}

}  // namespace

void add_video(Opcodes& opcodes) {
  for (const char* name : {"vadd", "vsub", "vabsdiff", "vmin", "vmax", "vshl", "vshr"})
    opcodes[name] = scalar_video;
  for (const char* name : {"vadd2", "vsub2", "vavrg2", "vabsdiff2", "vmin2", "vmax2", "vset2",
                           "vadd4", "vsub4", "vavrg4", "vabsdiff4", "vmin4", "vmax4", "vset4"}) {
    opcodes[name] = packed_video;
  }
  opcodes["dp4a"] = opcodes["dp2a"] = dot_product;
}

}  // namespace cudaload::sim::ptx::compile
