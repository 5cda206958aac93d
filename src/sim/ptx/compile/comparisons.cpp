// Comparisons, of integers and of floating-point numbers.
#include "sim/ptx/compile/families.hpp"
#include "sim/ptx/compile/formats.hpp"
#include "sim/ptx/compile/lanewise.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

using std::uint32_t;
using std::uint64_t;

// A comparison is the set of outcomes for which it holds. By bit: less, equal, greater, unordered.
uint32_t take_comparison(Decoder& d) {
  if (const auto alias = d.take_any({"lo", "ls", "hi", "hs"}))
    return std::array<uint32_t, 4>{1, 3, 4, 6}.at(*alias);
  return 1 + d.take_one({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu",
                         "gtu", "neu", "geu"});
}

void emit_comparison(Decoder& d, Type type, Modes modes, unsigned half, Operand to, Operand a,
                     Operand b) {
  const auto make = [](auto zero) {
    using T = decltype(zero);
    return lanewise_fast([](Modes m, T x, T y) {
      const uint32_t ordered = (x < y ? 1U : 0U) | (x == y ? 2U : 0U) | (x > y ? 4U : 0U);
      return ((std::is_floating_point_v<T> && ordered == 0 ? 8U : ordered) & m.detail) != 0;
    });
  };
  const bool is_single = type == Type::f32 && !modes.flush;
  if (is_floating(type) && !is_single) {
    a = emit_widening(d, type, a, half, modes.flush);
    b = emit_widening(d, type, b, half, modes.flush);
  }
  const Handler handler = is_single           ? make(float{})
                          : is_floating(type) ? make(double{})
                                              : by_integer(type, make);
  d.emit(handler, {to}, {a, b}).modes = modes;
}

// The second predicate is for the upper halves of a pair, and otherwise for the opposite test.
void emit_predicates(Decoder& d, Type type, std::array<Operand, 2> to) {
  Modes modes;
  modes.detail = take_comparison(d);
  modes.flush = is_floating(type) && d.take("ftz");
  const Operand a = d.in(1, type);
  const Operand b = d.in(2, type);
  const auto logic = d.take_any({"and", "or", "xor"});
  const unsigned count = to[1].index != reserved::sink.index ? 2 : 1;
  const Operand other = logic ? d.temporary() : Operand{};
  if (logic) d.copy(other, d.in(3, Type::pred));
  for (unsigned i = 0; i < count; ++i) {
    const Operand outcome = logic ? d.temporary() : to[i];
    emit_comparison(d, type, modes, is_pair(type) ? i : 0, outcome, a, b);
    if (logic) emit_logic(d, *logic, Type::pred, to[i], outcome, other);
    if (!is_pair(type)) modes.detail ^= 0b1111U;
  }
}

void set_predicate(Decoder& d) {
  const auto [first, second] = d.out_pair(0);
  emit_predicates(d, d.take_type(), {first, second});
}

void set_value(Decoder& d) {
  const Type result = d.take_type();
  const Type type = d.take_type();
  const std::array predicates{d.temporary(), is_pair(type) ? d.temporary() : reserved::sink};
  emit_predicates(d, type, predicates);
  const Operand truth =
      d.constant(is_floating(result) ? narrow(format_of(result), 1) : ~uint64_t{0});
  const auto value = [&](Operand predicate) {
    return d.compute(select_handler(), {truth, d.constant(0), predicate}, Flow::select);
  };
  if (!is_pair(type)) return d.copy(d.out(0), value(predicates[0]));
  const Operand low = value(predicates[0]);
  join_halves(d, d.out(0), low, value(predicates[1]));
}

void select_by_sign(Decoder& d) {
  const Type type = d.take_type();
  const Type tested = d.take_type({Type::s32, Type::f32});
  Modes modes;
  modes.detail = 0b0110;
  modes.flush = d.take("ftz");
  const Operand is_first = d.temporary();
  emit_comparison(d, tested, modes, 0, is_first, d.in(3, tested), d.constant(0));
  d.emit(select_handler(), {d.out(0)}, {d.in(1, type), d.in(2, type), is_first}, Flow::select);
}

}  // namespace

void add_comparisons(Opcodes& opcodes) {
  opcodes.insert({{"setp", set_predicate}, {"set", set_value}, {"slct", select_by_sign}});
}

}  // namespace cudaload::sim::ptx::compile
