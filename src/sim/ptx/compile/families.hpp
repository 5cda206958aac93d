// The families of instructions. Each file gives the meaning of its opcodes.
#pragma once

#include "sim/ptx/compile/decoder.hpp"

namespace cudaload::sim::ptx::compile {

using Decode = void (*)(Decoder&);
using Opcodes = std::unordered_map<std::string_view, Decode>;

void add_integer(Opcodes& opcodes);
void add_bitwise(Opcodes& opcodes);
void add_video(Opcodes& opcodes);
void add_comparisons(Opcodes& opcodes);
void add_floating(Opcodes& opcodes);
void add_conversions(Opcodes& opcodes);
void add_movement(Opcodes& opcodes);
void add_atomics(Opcodes& opcodes);
void add_asynchronous(Opcodes& opcodes);
void add_collectives(Opcodes& opcodes);
void add_control(Opcodes& opcodes);
void add_images(Opcodes& opcodes);
void add_refused(Opcodes& opcodes);

/// Refuses the forms of known instructions that need a cluster or a bulk copy.
void refuse_by_modifier(const Decoder& decoder);

/// Integer arithmetic passes its opcodes on to this when their type is a floating-point one.
bool has_floating_type(const Decoder& decoder);
void decode_floating_arithmetic(Decoder& decoder);

/// Adds a step that reads a special register, if there is one of that name.
std::optional<Operand> read_special(Decoder& decoder, const parse::Operand& name);

/// Decodes a call of a function that the driver provides, if there is one of that name.
bool call_builtin(Decoder& decoder, std::string_view name, const CallSite& site);

unsigned take_vector_length(Decoder& decoder);

/// The modifiers for the ordering and the scope of an access, and those that only tune caches.
/// The shape keeps its own where the instruction has none.
void take_order(Decoder& decoder, Shape& shape);
void take_cache_hints(Decoder& decoder, std::size_t policy_operand);

/// Adds a step whose first input is the address.
Instruction& emit_access(Decoder& decoder, Handler handler, const Location& location, Shape shape,
                         const Decoder::Operands& outputs, Decoder::Operands inputs);

// Steps that several families use.
Handler add_handler();
Handler not_handler();
Handler load_handler();
Handler store_handler();
Handler select_handler();
Operand upper_half(Decoder& decoder, Operand pair);
void join_halves(Decoder& decoder, Operand to, Operand low, Operand high);
/// "and", "or" or "xor", by index.
void emit_logic(Decoder& decoder, unsigned which, Type type, Operand to, Operand a, Operand b);

}  // namespace cudaload::sim::ptx::compile
