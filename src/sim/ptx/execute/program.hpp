// Linked and decoded PTX, ready to run. Nothing in it changes once it is made.
#pragma once

#include <string>
#include <vector>

#include "sim/ptx/execute/lanes.hpp"
#include "sim/ptx/parameters.hpp"
#include "sim/ptx/parse/syntax.hpp"

namespace cudaload::sim::ptx::execute {

using parse::Space;

/// Where generic addresses show the spaces that are not global. No host address is among them.
namespace window {
constexpr std::uint64_t shared = std::uint64_t{0x5200} << 48U;
constexpr std::uint64_t local = std::uint64_t{0x5300} << 48U;
constexpr std::uint64_t param = std::uint64_t{0x5400} << 48U;
constexpr std::uint64_t code = std::uint64_t{0x5500} << 48U;  ///< Plus 16 times a function's index.

/// The window that an address is in, if it is in any.
constexpr std::uint64_t of(std::uint64_t address) { return address & ~low_bits(32); }
}  // namespace window

/// Each shared variable has a slot of addresses to itself, so that an overrun meets no other.
constexpr unsigned shared_slot_shift = 18;
constexpr std::uint32_t shared_slots = 1U << 13U;
constexpr std::uint32_t dynamic_shared_slot = 1;
constexpr std::uint32_t reserved_shared_slot = 2;  ///< A driver sets it aside, and zeroes it.
/// The rest of a slot is taken to lie below the next variable.
constexpr std::size_t max_shared_variable_bytes = std::size_t{240} << 10U;

/// A register of the running function, or one of the program's constants.
struct Operand {
  static constexpr std::uint32_t constant_flag = 1U << 31U;
  std::uint32_t index = 0;

  [[nodiscard]] bool is_constant() const { return (index & constant_flag) != 0; }
};

/// The first registers of each function.
namespace reserved {
constexpr Operand caller{0};     ///< The caller's frame, and in the low half where to return to.
constexpr Operand locals{1};     ///< The local address of the function's variables.
constexpr Operand stack_top{2};  ///< The caller's, to restore on return.
constexpr Operand sink{3};       ///< Takes results that are not wanted.
constexpr std::uint32_t count = 4;
}  // namespace reserved

/// How an instruction's results depend on its inputs, for checks that follow values.
enum class Flow : std::uint8_t {
  compute,   ///< Each result depends on all of them.
  copy,      ///< The result is the first input, or a part of it.
  pack,      ///< The result is made of parts of the inputs.
  select,    ///< The third input picks the first or the second.
  both,      ///< An "and", in which a zero decides alone.
  either,    ///< An "or" of predicates, in which a true one decides alone.
  exchange,  ///< The result comes from the first inputs of other lanes.
  summary,   ///< The result tells how all lanes compare, which counts as set.
  memory,    ///< The first input is an address. The rest is told by its accesses.
  effect,    ///< All inputs decide what the thread does.
  call       ///< Likewise, and a new frame begins.
};

/// A strong access is atomic or volatile. A releasing one also has a fence before it.
enum class Order : std::uint8_t { weak, strong, releasing };

/// The threads towards which an access is strong, or for which a fence orders. With no clusters,
/// and one launch at a time, PTX's other scopes each come down to one of these.
enum class Scope : std::uint8_t { device, block };

enum class Rounding : std::uint8_t { nearest, zero, down, up, nearest_away };

/// The modifiers that handlers read as they run.
struct Modes {
  Rounding rounding = Rounding::nearest;
  bool flush = false;        ///< Subnormal numbers count as zero.
  bool saturate = false;     ///< Results are held to [0, 1].
  bool relu = false;         ///< Negative results become zero.
  bool finite = false;       ///< Results are held to the largest finite number.
  std::uint32_t detail = 0;  ///< Its meaning is the handler's own.
};

/// What a thread moves in one access.
struct Shape {
  Space space = Space::generic;
  Order order = Order::weak;
  std::uint8_t element = 1;  ///< In bytes.
  std::uint8_t count = 1;
  bool is_signed = false;
  Scope scope = Scope::device;

  [[nodiscard]] unsigned bytes() const { return unsigned{element} * count; }
};

class Warp;
struct Instruction;

/// Runs an instruction for the lanes of a mask that is not empty.
using Handler = void (*)(Warp&, const Instruction&, Mask);

/// One step. A PTX instruction may become several.
struct Instruction {
  Handler run = nullptr;
  bool is_guarded = false;
  bool guard_negated = false;
  Flow flow = Flow::compute;
  std::uint8_t out_count = 0;
  std::uint8_t in_count = 0;
  Shape shape;
  Operand guard;
  std::array<Operand, 4> out{};
  std::array<Operand, 8> in{};
  Modes modes;
  std::uint32_t target = 0;  ///< An instruction, or an entry in one of the program's tables.
  std::uint64_t offset = 0;  ///< Added to an address.
};

constexpr std::size_t max_program_steps = std::size_t{1} << 24U;

/// Where an instruction comes from.
struct Source {
  std::uint32_t ptx_line = 0;
  parse::Place place;  ///< Its file is an index into Program::files.
  parse::Place outermost;
};

/// How a value passes to or from a function. A variable in ".param" passes as its local address.
struct Binding {
  Operand operand;
  std::uint64_t offset = 0;
  bool is_address = false;
};

struct Function {
  std::string name;
  bool is_kernel = false;
  std::uint32_t entry = 0;
  std::uint32_t registers = 0;
  std::size_t local_bytes = 0;
  std::size_t local_alignment = 16;
  std::vector<Binding> results;
  std::vector<Binding> parameters;
};

struct CallSite {
  std::uint32_t caller = 0;  ///< An index into Program::functions.
  std::vector<Binding> results;
  std::vector<Binding> arguments;
};

struct SharedVariable {
  std::string name;
  std::uint32_t slot = 0;
  std::size_t size = 0;
};

struct Kernel {
  std::string name;
  std::uint32_t function = 0;
  std::vector<Parameter> parameters;
  std::vector<SharedVariable> shared;  ///< The static ones that it can reach.
  std::size_t shared_bytes = 0;        ///< As a GPU would pack them.
  std::vector<std::uint64_t> max_threads;
  std::vector<std::uint64_t> required_threads;
  bool needs_cluster = false;
};

struct Program {
  unsigned target = 0;
  std::vector<Instruction> code;
  std::vector<Source> sources;  ///< One for each instruction.
  std::vector<Lanes> constants;
  std::vector<Function> functions;
  std::vector<Kernel> kernels;
  std::vector<CallSite> calls;
  std::vector<std::vector<std::uint32_t>> jump_tables;
  std::vector<std::string> refusals;  ///< Why an instruction cannot run.
  std::vector<std::string> files;
  std::vector<std::string> undefined;  ///< The names that are used, but only declared.
  std::size_t constant_bytes = 0;

  [[nodiscard]] std::uint32_t index_of(const Instruction& instruction) const {
    return static_cast<std::uint32_t>(&instruction - code.data());
  }
};

}  // namespace cudaload::sim::ptx::execute
