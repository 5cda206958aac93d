#include "sim/ptx/parse/syntax.hpp"

#include <array>

#include "sim/ptx/bits.hpp"
#include "sim/text/message.hpp"

namespace cudaload::sim::ptx::parse {
namespace {

struct TypeRow {
  std::string_view name;
  unsigned size;
};

// As in Type.
constexpr std::array<TypeRow, 26> types{
    {{"pred", 1},   {"b8", 1},     {"b16", 2},   {"b32", 4},   {"b64", 8}, {"b128", 16},
     {"u8", 1},     {"u16", 2},    {"u32", 4},   {"u64", 8},   {"s8", 1},  {"s16", 2},
     {"s32", 4},    {"s64", 8},    {"u16x2", 4}, {"s16x2", 4}, {"f16", 2}, {"f16x2", 4},
     {"bf16", 2},   {"bf16x2", 4}, {"tf32", 4},  {"f32", 4},   {"f64", 8}, {"e4m3x2", 2},
     {"e5m2x2", 2}, {"texref", 8}}};

}  // namespace

Error::Error(std::uint32_t line, std::string_view what)
    : invalid_argument(text::compose("line {}: {}", line, what)) {}

std::optional<Space> space_named(std::string_view word) {
  if (word == "reg") return Space::reg;
  if (word == "global") return Space::global;
  if (word == "const") return Space::constant;
  if (word == "shared" || word == "shared::cta") return Space::shared;
  if (word == "local") return Space::local;
  if (word == "param" || word == "param::entry" || word == "param::func") return Space::param;
  return std::nullopt;
}

std::optional<Type> type_named(std::string_view word) {
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (types[i].name == word) return static_cast<Type>(i);
  }
  if (word == "surfref" || word == "samplerref") return Type::opaque;
  return std::nullopt;
}

unsigned size_of(Type type) { return types.at(static_cast<std::size_t>(type)).size; }

std::optional<std::uint64_t> bits_as(Type type, const Operand& number) {
  using Kind = Operand::Kind;
  const bool is_float = type == Type::f32 || type == Type::f64;
  if (number.kind == Kind::integer) {
    if (type == Type::pred) return number.value != 0 ? 1 : 0;
    if (!is_float) return number.value;
    const auto whole = from_bits<std::int64_t>(number.value);
    return type == Type::f32 ? to_bits(static_cast<float>(whole))
                             : to_bits(static_cast<double>(whole));
  }
  const bool single = type == Type::f32 || type == Type::b32;
  if (!single && type != Type::f64 && type != Type::b64) return std::nullopt;
  if (number.kind == Kind::f32) {
    return single ? number.value : to_bits<double>(from_bits<float>(number.value));
  }
  if (number.kind != Kind::f64) return std::nullopt;
  return single ? to_bits(static_cast<float>(from_bits<double>(number.value))) : number.value;
}

}  // namespace cudaload::sim::ptx::parse
