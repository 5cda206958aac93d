// A PTX module as it is written. Names are not yet resolved, and instructions have no meaning.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cudaload::sim::ptx::parse {

/// Input past one of these is refused.
namespace limits {
constexpr std::size_t text_bytes = std::size_t{256} << 20U;
constexpr std::size_t initial_bytes = std::size_t{256} << 20U;  ///< Of all a module's variables.
constexpr std::size_t variable_bytes = std::size_t{1} << 40U;
constexpr std::size_t instructions = std::size_t{1} << 22U;
constexpr std::size_t operands = 4096;                ///< In one list.
constexpr std::size_t modifiers = 32;                 ///< Of one instruction.
constexpr std::size_t items = std::size_t{1} << 24U;  ///< Operands, declarations and blocks.
constexpr std::size_t nesting = 100;                  ///< Of braces, brackets and expressions.
}  // namespace limits

/// The image is not valid. The text says where and why, with no full stop.
struct Error : std::invalid_argument {
  using invalid_argument::invalid_argument;
  Error(std::uint32_t line, std::string_view what);
};

enum class Space : std::uint8_t { generic, reg, global, constant, shared, local, param };

std::optional<Space> space_named(std::string_view word);

// clang-format off
enum class Type : std::uint8_t {
  pred, b8, b16, b32, b64, b128, u8, u16, u32, u64, s8, s16, s32, s64, u16x2, s16x2,
  f16, f16x2, bf16, bf16x2, tf32, f32, f64, e4m3x2, e5m2x2,
  opaque  ///< A reference to a texture, sampler or surface.
};
// clang-format on

std::optional<Type> type_named(std::string_view word);
unsigned size_of(Type type);

struct Operand {
  enum class Kind : std::uint8_t {
    name,     ///< With `value` added to it.
    integer,  ///< In two's complement.
    f32,      ///< `value` has the bits.
    f64,
    address,  ///< [parts]
    vector,   ///< {parts}
    list,     ///< (parts)
    pair      ///< part|part
  };
  Kind kind = Kind::integer;
  bool negated = false;
  std::uint64_t value = 0;
  std::string_view name{};
  std::string_view component{};  ///< The "x" of "%tid.x".
  std::vector<Operand> parts{};
};

/// The bits of a number as a value of that type, if it can be one.
std::optional<std::uint64_t> bits_as(Type type, const Operand& number);

/// A place in the CUDA source. The line is zero if the PTX does not give it.
struct Place {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
};

struct Instruction {
  std::string_view opcode;
  std::vector<std::string_view> modifiers;  ///< Without their dots.
  std::vector<Operand> operands;
  std::string_view guard;
  bool guard_negated = false;
  std::uint32_t scope = 0;
  std::uint32_t line = 0;
  Place place;
  Place outermost;  ///< Where the code at `place` was inlined.
};

/// The address of a variable or a function, as part of an initial value.
struct Relocation {
  std::size_t offset;
  unsigned bytes;
  unsigned shift;  ///< How many low bits of the address are left out.
  std::string_view name;
  std::uint64_t addend;
};

struct Variable {
  std::string_view name;
  Space space = Space::reg;
  Type type = Type::b8;
  unsigned elements = 1;  ///< Of a vector.
  std::size_t size = 0;   ///< Zero for an array whose size is left open.
  std::size_t alignment = 1;
  std::optional<std::uint64_t> count;  ///< The 8 of "%r<8>".
  bool is_extern = false;
  bool is_visible = false;
  bool is_weak = false;
  bool is_managed = false;
  std::string initial;  ///< The first bytes; the rest are zero.
  std::vector<Relocation> relocations;
  std::uint32_t line = 0;
};

/// What is declared between a pair of braces.
struct Scope {
  std::uint32_t parent = 0;
  std::map<std::string_view, Variable> variables;
  std::map<std::string_view, std::size_t> labels;  ///< The instruction that each is before.
  std::map<std::string_view, std::vector<std::string_view>> branch_targets;
};

struct Function {
  std::string_view name;
  bool is_kernel = false;
  bool is_visible = false;
  bool is_weak = false;
  bool needs_cluster = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::vector<std::uint64_t> max_threads;       ///< Along each axis, if it sets a bound.
  std::vector<std::uint64_t> required_threads;  ///< Likewise.
  std::vector<Scope> scopes;                    ///< The body is the first. None in a declaration.
  std::vector<Instruction> instructions;
  std::uint32_t line = 0;
};

struct Module {
  std::shared_ptr<const std::string> text;  ///< All names point into it.
  unsigned version = 0;                     ///< 78 for 7.8.
  unsigned target = 0;                      ///< 90 for sm_90.
  unsigned address_bits = 32;
  std::vector<Variable> variables;
  std::vector<Function> functions;
  std::map<std::string_view, std::string_view> aliases;
  std::map<std::uint32_t, std::string> files;
};

}  // namespace cudaload::sim::ptx::parse
