// Floating-point arithmetic. The host does single and double precision in the
// rounding mode that is asked for. Narrower types are done in double, and then rounded once.
#include <cfenv>
#include <cmath>
#include <limits>

#include "sim/ptx/compile/families.hpp"
#include "sim/ptx/compile/formats.hpp"
#include "sim/ptx/compile/fused.hpp"
#include "sim/ptx/compile/lanewise.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

using std::uint32_t;
using std::uint64_t;

// A GPU has one NaN in single precision.
uint32_t canonical(float value) {
  return std::isnan(value) ? 0x7fff'ffffU : static_cast<uint32_t>(to_bits(value));
}
double canonical(double value) { return value; }

/// One operation. Without a handler for single precision, that is done in double too.
struct Operation {
  unsigned arity;
  Handler in_double;
  Handler in_single = nullptr;
  uint32_t detail = 0;
};

template <typename Make>
Operation in_both(unsigned arity, Make make) {
  return {arity, make(double{}), make(float{})};
}

Type take_floating(Decoder& d) {
  return d.take_type({Type::f16, Type::f16x2, Type::bf16, Type::bf16x2, Type::f32, Type::f64});
}

Operand flushed(Decoder& d, Operand value) {
  return d.compute(
      lanewise_fast([](uint32_t a) { return (a & 0x7f80'0000U) != 0 ? a : a & 0x8000'0000U; }),
      {value});
}

// No other step comes between one that sets the mode and the one that restores it.
void emit_rounding(Decoder& d, Rounding rounding) {
  d.emit(
       [](Warp&, const Instruction& instruction, Mask) {
         constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
         std::fesetround(modes[static_cast<std::size_t>(instruction.modes.rounding)]);
       },
       {}, {})
      .modes.rounding = rounding;
}

// The host may round a product or a quotient up to the least normal number, where a GPU flushes it.
// The same operation at twice the scale tells.
Operand flushed_product(Decoder& d, Handler handler, Decoder::Operands inputs, Operand result) {
  for (std::size_t i = 0; i < inputs.size(); i += 2)
    inputs[i] = d.compute(lanewise_fast([](float a) { return 2 * a; }), {inputs[i]});
  return d.compute(lanewise_fast([](uint32_t a, float twice) {
                     return std::fabs(twice) < 0x1p-125F ? a & 0x8000'0000U : a;
                   }),
                   {result, d.compute(handler, inputs)});
}

void emit_native(Decoder& d, Type type, Handler handler, Decoder::Operands inputs, Modes modes) {
  if (modes.rounding == Rounding::nearest_away ||
      (type == Type::f64 && (modes.flush || modes.saturate)))
    Decoder::refuse();
  if (modes.flush) {
    for (Operand& input : inputs) input = flushed(d, input);
  }
  const bool is_directed = modes.rounding != Rounding::nearest;
  Operand result = modes.flush || modes.saturate ? d.temporary() : d.out(0);
  if (is_directed) emit_rounding(d, modes.rounding);
  d.emit(handler, {result}, inputs).modes = modes;
  const bool is_product = d.opcode() == "mul" || d.opcode() == "div" || inputs.size() == 3;
  if (modes.flush)
    result = is_product ? flushed_product(d, handler, inputs, result) : flushed(d, result);
  if (is_directed) emit_rounding(d, Rounding::nearest);
  if (modes.saturate) {
    result =
        d.compute(lanewise([](float a) { return a > 0 ? std::min(a, 1.0F) : 0.0F; }), {result});
  }
  if (modes.flush || modes.saturate) d.copy(d.out(0), result);
}

void emit(Decoder& d, const Operation& operation) {
  const Type type = take_floating(d);
  Modes modes = take_modes(d);
  modes.detail = operation.detail;
  Decoder::Operands inputs;
  for (unsigned i = 1; i <= operation.arity; ++i) inputs.push_back(d.in(i, type));
  const Handler native = type == Type::f64   ? operation.in_double
                         : type == Type::f32 ? operation.in_single
                                             : nullptr;
  if (modes.finite || (native != nullptr ? modes.relu : modes.rounding != Rounding::nearest))
    Decoder::refuse();
  if (native != nullptr) return emit_native(d, type, native, inputs, modes);

  const auto emit_half = [&](unsigned half, Operand to) {
    Decoder::Operands wide;
    for (const Operand input : inputs)
      wide.push_back(emit_widening(d, type, input, half, modes.flush));
    emit_narrowing(d, type, to, d.compute(operation.in_double, wide, Flow::compute, modes), modes);
    return to;
  };
  if (!is_pair(type)) return static_cast<void>(emit_half(0, d.out(0)));
  const Operand low = emit_half(0, d.temporary());
  join_halves(d, d.out(0), low, emit_half(1, d.temporary()));
}

// The product is exact. An inexact sum is made odd, so that the next rounding sees no false tie.
double fused_for_narrowing(double a, double b, double c) {
  const double product = a * b;
  const double sum = product + c;
  const double from_c = sum - product;
  const double error = (product - (sum - from_c)) + (c - from_c);
  if (!std::isfinite(sum) || error == 0 || (to_bits(sum) & 1U) != 0) return sum;
  return from_bits<double>((error > 0) == (sum > 0) ? to_bits(sum) + 1 : to_bits(sum) - 1);
}

Operation fused(const Decoder& d) {
  if (!d.has("f32") && !d.has("f64")) {
    return {3, lanewise([](double a, double b, double c) { return fused_for_narrowing(a, b, c); })};
  }
  return in_both(3, [](auto zero) {
    using T = decltype(zero);
    return lanewise_fast([](T a, T b, T c) { return canonical(fused_multiply_add(a, b, c)); });
  });
}

Operation quotient(Decoder& d) {
  if (d.has("f32") && d.take("approx")) {
    // It multiplies by a reciprocal, which is zero if that would be subnormal.
    return {2, nullptr, lanewise([](float a, float b) {
              return canonical(std::fabs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : a / b);
            })};
  }
  d.take("full");
  return in_both(2, [](auto zero) {
    using T = decltype(zero);
    return lanewise_fast([](T a, T b) { return canonical(a / b); });
  });
}

constexpr uint32_t takes_larger = 1;
constexpr uint32_t keeps_nan = 2;
constexpr uint32_t joins_signs = 4;

template <typename T>
T extreme_of(uint32_t mode, T a, T b) {
  const bool signs_differ = std::signbit(a) != std::signbit(b);
  if ((mode & joins_signs) != 0) {
    const T magnitude = extreme_of(mode & ~joins_signs, std::fabs(a), std::fabs(b));
    return signs_differ ? -magnitude : magnitude;
  }
  if (std::isnan(a) || std::isnan(b))
    return (mode & keeps_nan) != 0 ? a + b : std::isnan(a) ? b : a;
  const bool a_is_less = signs_differ ? std::signbit(a) : a < b;
  return a_is_less == ((mode & takes_larger) != 0) ? b : a;
}

Operation extreme(Decoder& d) {
  Operation operation = in_both(2, [](auto zero) {
    using T = decltype(zero);
    return lanewise([](Modes m, T a, T b) { return canonical(extreme_of(m.detail, a, b)); });
  });
  operation.detail = (d.opcode() == "max" ? takes_larger : 0) | (d.take("NaN") ? keeps_nan : 0) |
                     (d.has("abs") && d.take("xorsign") && d.take("abs") ? joins_signs : 0);
  return operation;
}

Operation arithmetic(Decoder& d) {
  const std::string_view name = d.opcode();
  if (name == "fma" || name == "mad") return fused(d);
  if (name == "div") return quotient(d);
  if (name == "min" || name == "max") return extreme(d);
  return in_both(name == "neg" || name == "abs" ? 1 : 2, [&](auto zero) {
    using T = decltype(zero);
    if (name == "add") return lanewise_fast([](T a, T b) { return canonical(a + b); });
    if (name == "sub") return lanewise_fast([](T a, T b) { return canonical(a - b); });
    if (name == "mul") return lanewise_fast([](T a, T b) { return canonical(a * b); });
    if (name == "neg") return lanewise([](T a) { return canonical(-a); });
    if (name != "abs") Decoder::refuse();
    return lanewise([](T a) { return canonical(std::fabs(a)); });
  });
}

// The coarse forms in double precision use and give only the upper 32 bits.
void coarse_reciprocal(Decoder& d, Handler handler) {
  const Handler upper = lanewise([](uint64_t a) { return a & ~low_bits(32); });
  Modes flush;
  flush.flush = true;
  const Operand input =
      emit_widening(d, Type::f64, d.compute(upper, {d.in(1, Type::f64)}), 0, true);
  const Operand result = d.temporary();
  emit_narrowing(d, Type::f64, result, d.compute(handler, {input}), flush);
  d.emit(upper, {d.out(0)}, {result});
}

// An approximate instruction gives the nearest value here, which is within the error that PTX
// allows.
void root_or_reciprocal(Decoder& d) {
  const std::string_view name = d.opcode();
  const Operation operation =
      name == "rsqrt" ? Operation{1, lanewise([](double a) { return 1 / std::sqrt(a); })}
                      : in_both(1, [&](auto zero) {
                          using T = decltype(zero);
                          return name == "rcp"
                                     ? lanewise([](T a) { return canonical(1 / a); })
                                     : lanewise([](T a) { return canonical(std::sqrt(a)); });
                        });
  if (d.take("approx") && d.has("ftz") && d.take("f64") && d.take("ftz"))
    return coarse_reciprocal(d, operation.in_double);
  emit(d, operation);
}

void transcendental(Decoder& d) {
  const std::string_view name = d.opcode();
  d.take_one({"approx"});
  emit(d, {1, name == "sin"   ? lanewise([](double a) { return std::sin(a); })
              : name == "cos" ? lanewise([](double a) { return std::cos(a); })
              : name == "lg2" ? lanewise([](double a) { return std::log2(a); })
              : name == "ex2" ? lanewise([](double a) { return std::exp2(a); })
                              : lanewise([](double a) { return std::tanh(a); })});
}

void copy_sign(Decoder& d) {
  const Type type = d.take_type({Type::f32, Type::f64});
  d.emit_plain(lanewise([](Modes m, uint64_t sign, uint64_t a) {
                 return (a & low_bits(m.detail)) | (sign & ~low_bits(m.detail));
               }),
               {type, type})
      .modes.detail = 8 * parse::size_of(type) - 1;
}

void test_property(Decoder& d) {
  // By bit: zero, subnormal, normal, infinite, NaN. PTX counts zero as normal.
  constexpr std::array<uint32_t, 6> classes{0b00111, 0b01000, 0b01111, 0b10000, 0b00101, 0b00010};
  const Type type = d.take_type({Type::f32, Type::f64});
  const auto make = [](auto zero) {
    using T = decltype(zero);
    return lanewise([](Modes m, T a) {
      const T size = std::fabs(a);
      return has(m.detail, std::isnan(a)                           ? 4
                           : std::isinf(a)                         ? 3
                           : size >= std::numeric_limits<T>::min() ? 2
                           : size != 0                             ? 1
                                                                   : 0);
    });
  };
  d.emit_plain(type == Type::f32 ? make(float{}) : make(double{}), {type}).modes.detail =
      classes.at(d.take_one({"finite", "infinite", "number", "notanumber", "normal", "subnormal"}));
}

}  // namespace

bool has_floating_type(const Decoder& decoder) {
  return decoder.has("f32") || decoder.has("f64") || decoder.has("f16") || decoder.has("f16x2") ||
         decoder.has("bf16") || decoder.has("bf16x2");
}

void decode_floating_arithmetic(Decoder& decoder) { emit(decoder, arithmetic(decoder)); }

void add_floating(Opcodes& opcodes) {
  for (const char* name : {"rcp", "sqrt", "rsqrt"}) opcodes[name] = root_or_reciprocal;
  for (const char* name : {"sin", "cos", "lg2", "ex2", "tanh"}) opcodes[name] = transcendental;
  opcodes.insert(
      {{"fma", decode_floating_arithmetic}, {"copysign", copy_sign}, {"testp", test_property}});
}

}  // namespace cudaload::sim::ptx::compile
