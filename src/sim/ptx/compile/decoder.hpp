// Decodes one function. Each family of instructions uses it to read the instruction at hand, and to
// add the steps that do its work.
#pragma once

#include <set>

#include "sim/ptx/compile/symbols.hpp"
#include "sim/ptx/execute/warp.hpp"

namespace cudaload::sim::ptx::compile {

using namespace execute;
using parse::Type;

/// An address as an instruction gives it.
struct Location {
  Space space;
  Operand base;
  std::uint64_t offset = 0;
};

class Decoder {
 public:
  using Syntax = parse::Operand;
  using Words = std::initializer_list<std::string_view>;
  using Operands = std::vector<Operand>;

  Decoder(Output& output, const Unit& unit, const parse::Function& function);

  /// Adds the function to the program.
  Uses decode_function();

  /// The instruction cannot run here. `why` follows "which", and has the fix if there is one.
  [[noreturn]] static void refuse(std::string why = "the simulator does not run in that form");

  // An instruction is refused unless each of its modifiers is taken, and each operand used.
  [[nodiscard]] std::string_view opcode() const { return instruction_->opcode; }
  [[nodiscard]] bool has(std::string_view modifier) const;
  bool take(std::string_view modifier);
  std::optional<unsigned> take_any(Words modifiers);  ///< Gives the index of the one that it took.
  unsigned take_one(Words modifiers);
  bool take_prefixed(std::string_view prefix);
  std::optional<Space> take_space();
  Type take_type();
  Type take_type(std::initializer_list<Type> allowed);

  [[nodiscard]] std::size_t operand_count() const { return instruction_->operands.size(); }
  const Syntax& operand(std::size_t index);

  /// A value to read. This may add steps, such as one that reads a special register.
  Operand in(const Syntax& syntax, Type type);
  Operand in(std::size_t index, Type type) { return in(operand(index), type); }
  Operand out(const Syntax& syntax);
  Operand out(std::size_t index) { return out(operand(index)); }

  [[nodiscard]] bool is_predicate(const Syntax& syntax) const;

  /// The two destinations of "a|b". The second may be absent, and is then the sink.
  std::pair<Operand, Operand> out_pair(std::size_t index);

  /// The elements of a vector in braces, or of a vector register. One element needs no braces.
  Operands ins(const Syntax& syntax, Type type, unsigned count);
  Operands outs(const Syntax& syntax, unsigned count);

  /// What is in brackets. The space that it returns is not constant, and param only in a kernel.
  Location address(const Syntax& syntax, Space named);
  /// The place of a variable, or nothing if the operand is no variable's name.
  std::optional<Location> variable(const Syntax& syntax);
  Operand value_of(const Location& location);

  Operand constant(std::uint64_t value);
  /// A register that lasts until the next instruction.
  Operand temporary();
  Operand carry();

  Instruction& emit(Handler handler, const Operands& outputs, const Operands& inputs,
                    Flow flow = Flow::compute);
  /// Adds a step whose result is a temporary.
  Operand compute(Handler handler, const Operands& inputs, Flow flow = Flow::compute,
                  Modes modes = {});
  /// Adds a step for an instruction of one destination and sources of those types.
  Instruction& emit_plain(Handler handler, std::initializer_list<Type> types,
                          Flow flow = Flow::compute);
  void copy(Operand to, Operand from);

  /// Makes the last step's target the label.
  void aim_at(const Syntax& target);
  void aim_at_list(const Syntax& list);

  /// Lets the step be replaced if nothing in the function reads its result.
  void if_unread(Handler handler);

  /// The function, or the undefined name, that an operand stands for. Null for a register.
  const Symbol* callee(const Syntax& syntax);

  [[nodiscard]] bool in_kernel() const { return syntax_.is_kernel; }
  [[nodiscard]] std::uint32_t function_index() const { return index_; }
  [[nodiscard]] std::size_t argument_bytes() const;

  Program& program;
  Uses uses;

 private:
  struct Found {
    const parse::Variable* variable = nullptr;
    std::uint64_t number = 0;  ///< The 5 of "%r5".
  };

  void declare_parameters();
  void decode(const parse::Instruction& instruction);
  void apply_guard(std::size_t first_step);
  void finish_function(const std::vector<std::uint32_t>& starts);

  [[nodiscard]] Found find(std::string_view name) const;
  const Symbol& symbol(std::string_view name);
  std::optional<Location> place_of(const parse::Variable& variable);
  Location place_of(const Symbol& symbol, std::string_view name);
  Operand register_of(const Found& found, unsigned element);
  Operand register_named(const Found& found, const Syntax& syntax);
  std::optional<Operands> vector_register(const Syntax& syntax, unsigned count);
  Operand fresh_register();
  [[nodiscard]] std::uint32_t label(std::string_view name) const;
  [[noreturn]] void fail(std::string_view what) const;

  Output& output_;
  const Unit& unit_;
  const parse::Function& syntax_;
  std::uint32_t index_;
  Function function_;
  std::vector<Parameter> arguments_;
  std::map<std::string_view, const parse::Variable*> parameters_;
  std::map<std::pair<const parse::Variable*, std::uint64_t>, Operand> registers_;
  std::map<const parse::Variable*, std::size_t> local_offsets_;
  Operands temporaries_;
  std::optional<Operand> carry_;
  std::vector<std::size_t> jumps_;
  std::size_t first_table_;
  std::map<const std::vector<std::string_view>*, std::uint32_t> tables_;
  std::vector<std::pair<std::size_t, Handler>> if_unread_;

  // Of the instruction at hand.
  const parse::Instruction* instruction_ = nullptr;
  std::vector<std::string_view> modifiers_;
  std::size_t operands_used_ = 0;
  std::size_t temporaries_used_ = 0;
  bool is_jump_ = false;
  Handler unread_handler_ = nullptr;
};

}  // namespace cudaload::sim::ptx::compile
