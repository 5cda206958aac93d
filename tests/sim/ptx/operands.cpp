// The values of each type that forms are tried on, and the kernel that tries them.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <map>
#include <random>

#include "sim/ptx/forms.hpp"

namespace test {
namespace {

using std::uint64_t;
using Random = std::mt19937_64;

constexpr uint64_t ones(unsigned count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

struct Type {
  unsigned bits;               ///< Of one value.
  unsigned fraction_bits = 0;  ///< Zero for an integer.
  unsigned values = 1;

  [[nodiscard]] uint64_t infinity() const { return ones(bits - 1) & ~ones(fraction_bits); }
  [[nodiscard]] uint64_t one() const { return ones(bits - 2) & ~ones(fraction_bits); }
};

// "count" is a number of bits, "lane" is below 32, and a "!" keeps a divisor from being zero.
Type type_named(const std::string& name) {
  static const std::map<std::string, Type> known{
      {"pred", {1}},        {"count", {32}},        {"lane", {32}},    {"angle", {32, 23}},
      {"f16", {16, 10}},    {"f16x2", {16, 10, 2}}, {"bf16", {16, 7}}, {"bf16x2", {16, 7, 2}},
      {"f32", {32, 23}},    {"tf32", {32, 23}},     {"f64", {64, 52}}, {"e4m3x2", {8, 0, 2}},
      {"e5m2x2", {8, 0, 2}}};
  const auto found = known.find(name);
  return found != known.end() ? found->second
                              : Type{static_cast<unsigned>(std::stoi(name.substr(1)))};
}

constexpr std::size_t edge_count = 24;

uint64_t edge_value(const Type& type, std::size_t index) {
  const uint64_t sign = uint64_t{1} << (type.bits - 1);
  const uint64_t unit = uint64_t{1} << type.fraction_bits;
  const uint64_t half = uint64_t{1} << type.bits / 2;
  const std::array<uint64_t, edge_count / 2> integers{
      0, 1, 2, 3, 0x7f, 0xff, half / 2, half - 1, half, sign / 2, sign - 2, sign - 1};
  const std::array<uint64_t, edge_count / 2> floats{0,
                                                    1,
                                                    unit - 1,
                                                    unit,
                                                    type.one() - unit,
                                                    type.one() - 1,
                                                    type.one(),
                                                    type.one() + 1,
                                                    type.one() + unit + unit / 4,
                                                    type.infinity() - 1,
                                                    type.infinity(),
                                                    type.infinity() + unit / 2};
  if (type.fraction_bits == 0) return index % 2 == 0 ? integers[index / 2] : ~integers[index / 2];
  return floats[index / 2] | (index % 2 == 0 ? 0 : sign);
}

// Half of the numbers are near 1, so that sums cancel and round. Some have few bits, to make ties.
uint64_t random_value(const Type& type, Random& random) {
  const uint64_t kind = random() % 8;
  uint64_t value = random();
  if (kind == 0) return edge_value(type, value % edge_count);
  if (kind % 2 == 0) value &= ~ones(static_cast<unsigned>(random() % type.bits));
  if (kind < 4) return value;
  if (type.fraction_bits == 0) return kind < 6 ? value >> random() % 64 : ~(value >> random() % 64);
  const uint64_t reach = type.fraction_bits == 10 || kind < 6 ? 12 : 70;
  const uint64_t exponent = (type.one() >> type.fraction_bits) - 4 + random() % reach;
  return (value & ~type.infinity()) | exponent << type.fraction_bits;
}

uint64_t operand_of(const std::string& name, std::size_t edge, Random& random) {
  if (name == "count")
    return edge < 4 ? std::array<uint64_t, 4>{0, 32, 64, 255}[edge] : random() % 70;
  if (name == "lane") return random() % 32;
  const Type type = type_named(name);
  if (name == "angle")
    return (random() & 0x803f'ffffU) |
           (edge % 2 == 0 ? type.one() - (random() % 8 << 23U) : 0x4000'0000U);
  uint64_t value =
      (edge < edge_count ? edge_value(type, edge) : random_value(type, random)) & ones(type.bits);
  if (type.values == 2) value |= (random_value(type, random) & ones(type.bits)) << type.bits;
  return value == 0 && name.back() == '!' ? 7 : value;
}

unsigned register_bits(const std::string& name) {
  const Type type = type_named(name);
  return name == "pred" ? 1 : std::max(type.bits * type.values, 16U);
}

std::string code_for(const Form& form) {
  constexpr std::string_view letters = "DABCE";
  std::string code = "{\n.reg .pred %Q;\nmov.pred %Q, 0;\n";
  for (std::size_t i = 0; i < form.types.size(); ++i) {
    const unsigned bits = register_bits(form.types[i]);
    code +=
        fmt::format(".reg .{} %{};\n", bits == 1 ? "pred" : fmt::format("b{}", bits), letters[i]);
    if (i == 0) continue;
    code += fmt::format("ld.global.b64 %wide, [%operands+{}];\n", 8 * (i - 1));
    code += bits == 1 ? fmt::format("setp.ne.b64 %{}, %wide, 0;\n", letters[i])
                      : fmt::format("cvt.u{}.u64 %{}, %wide;\n", bits, letters[i]);
  }
  for (const char c : form.code) {
    code += c == '#'                                                ? form.name
            : c == 'Q' || letters.find(c) != std::string_view::npos ? std::string{'%', c}
                                                                    : std::string{c};
  }
  const unsigned bits = register_bits(form.types[0]);
  code +=
      bits == 1 ? "\nselp.b64 %wide, 1, 0, %D;\n" : fmt::format("\ncvt.u64.u{} %wide, %D;\n", bits);
  return code + R"(@%Q or.b64 %wide, %wide, 0x100000000;
st.global.b64 [%slot], %wide;
mad.wide.u32 %slot, %threads, 8, %slot;
mad.wide.u32 %operands, %threads, 32, %operands;
}
)";
}

}  // namespace

std::string module_for(const std::vector<Form>& forms) {
  std::string text = R"(.version 8.3
.target sm_90
.address_size 64
.entry forms(.param .u64 operands, .param .u64 results, .param .u32 threads) {
.reg .b64 %operands, %slot, %wide;
.reg .b32 %threads, %cell, %r<3>;
.shared .b64 cells[64];
ld.param.u64 %operands, [operands];
ld.param.u64 %slot, [results];
ld.param.u32 %threads, [threads];
mov.u32 %r0, %tid.x;
mov.u32 %r1, %ctaid.x;
mov.u32 %cell, cells;
mad.lo.u32 %cell, %r0, 8, %cell;
mad.lo.u32 %r0, %r1, 64, %r0;
mad.wide.u32 %slot, %r0, 8, %slot;
mad.wide.u32 %operands, %r0, 32, %operands;
)";
  for (const Form& form : forms) text += code_for(form);
  return text + "}\n";
}

std::vector<uint64_t> operands_for(const Form& form, uint64_t seed, std::size_t threads) {
  for (const char c : form.name) seed = seed * 131 + static_cast<unsigned char>(c);
  Random random(seed);
  std::vector<uint64_t> operands(threads * most_operands);
  for (std::size_t i = 1; i < form.types.size(); ++i) {
    for (std::size_t thread = 0; thread < threads; ++thread) {
      const std::size_t row = thread / edge_count;
      const bool is_edge = row < (form.types.size() == 2 ? 1 : edge_count);
      const std::size_t edge = !is_edge ? edge_count
                               : i == 1 ? thread % edge_count
                               : i == 2 ? row
                                        : random() % edge_count;
      operands[thread * most_operands + i - 1] = operand_of(form.types[i], edge, random);
    }
  }
  return operands;
}

std::vector<double> numbers_in(const std::string& type_name, uint64_t bits) {
  const Type type = type_named(type_name);
  std::vector<double> numbers;
  for (unsigned i = 0; i < type.values && type.fraction_bits != 0; ++i) {
    const uint64_t own = bits >> i * type.bits;
    const uint64_t magnitude = own & ones(type.bits - 1);
    const auto exponent = static_cast<int>(magnitude >> type.fraction_bits);
    const uint64_t significand =
        (own & ones(type.fraction_bits)) + (exponent != 0 ? ones(type.fraction_bits) + 1 : 0);
    double value =
        std::ldexp(static_cast<double>(significand),
                   std::max(exponent, 1) -
                       static_cast<int>((type.one() >> type.fraction_bits) + type.fraction_bits));
    if (magnitude >= type.infinity()) value = magnitude == type.infinity() ? INFINITY : NAN;
    numbers.push_back((own >> (type.bits - 1) & 1U) != 0 ? -value : value);
  }
  return numbers;
}

uint64_t with_one_nan(const std::string& type_name, uint64_t bits) {
  const Type type = type_named(type_name);
  for (unsigned i = 0; i < type.values && type.fraction_bits != 0; ++i) {
    if ((bits >> i * type.bits & ones(type.bits - 1)) > type.infinity())
      bits |= ones(type.bits) << i * type.bits;
  }
  return bits;
}

}  // namespace test
