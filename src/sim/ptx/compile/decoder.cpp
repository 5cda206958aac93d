// The decoder's way through a function, and the steps that it adds.
#include "sim/ptx/compile/decoder.hpp"

#include <algorithm>

#include "sim/ptx/compile/families.hpp"
#include "sim/ptx/compile/lanewise.hpp"
#include "sim/ptx/execute/words.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

constexpr std::size_t max_constants = std::size_t{1} << 19U;
constexpr std::size_t max_registers = std::size_t{1} << 18U;
constexpr unsigned newest_known_version = 90;

struct Refusal {
  std::string why;
};

void run_refused(Warp& warp, const Instruction& instruction, Mask lanes) {
  stop(warp, instruction, first_of(lanes), CUDA_ERROR_ILLEGAL_INSTRUCTION,
       CUDALOAD_SIM_NOT_MODELLED, warp.program.refusals[instruction.target],
       "Avoid that instruction, or give the kernel a host function with sim::define_kernel.");
}

const Opcodes& all_opcodes() {
  static const Opcodes* const all = [] {
    auto* table = new Opcodes;
    for (const auto add : {add_integer, add_bitwise, add_video, add_comparisons, add_floating,
                           add_conversions, add_movement, add_atomics, add_asynchronous,
                           add_collectives, add_control, add_images, add_refused}) {
      add(*table);
    }
    return table;
  }();
  return *all;
}

std::string full_name(const parse::Instruction& instruction) {
  std::string name(instruction.opcode);
  for (const std::string_view modifier : instruction.modifiers) name += compose(".{}", modifier);
  return quoted(name);
}

}  // namespace

Decoder::Decoder(Output& output, const Unit& unit, const parse::Function& function)
    : program(output.program),
      output_(output),
      unit_(unit),
      syntax_(function),
      index_(static_cast<std::uint32_t>(program.functions.size())),
      first_table_(program.jump_tables.size()) {
  function_.name = function.name;
  function_.is_kernel = function.is_kernel;
  function_.entry = static_cast<std::uint32_t>(program.code.size());
  function_.registers = reserved::count;
}

Uses Decoder::decode_function() {
  parse::Instruction last;
  last.opcode = "ret";
  last.line = syntax_.line;
  instruction_ = &last;
  declare_parameters();
  std::vector<std::uint32_t> starts;
  for (std::size_t i = 0; i <= syntax_.instructions.size(); ++i) {
    starts.push_back(static_cast<std::uint32_t>(program.code.size()));
    decode(i < syntax_.instructions.size() ? syntax_.instructions[i] : last);
  }
  instruction_ = nullptr;
  finish_function(starts);
  program.functions.push_back(std::move(function_));
  return std::move(uses);
}

void Decoder::declare_parameters() {
  if (in_kernel()) arguments_ = lay_out(syntax_.parameters);
  const auto declare = [&](const std::vector<parse::Variable>& all,
                           std::vector<Binding>& bindings) {
    for (const parse::Variable& each : all) {
      parameters_[each.name] = &each;
      bindings.push_back({register_of({&each}, 0), 0, each.space == Space::param});
    }
  };
  if (!in_kernel()) {
    declare(syntax_.results, function_.results);
    return declare(syntax_.parameters, function_.parameters);
  }
  for (const parse::Variable& each : syntax_.parameters) {
    if (each.space != Space::param) fail("a kernel's parameter must be in \".param\"");
    parameters_[each.name] = &each;
  }
}

void Decoder::decode(const parse::Instruction& instruction) {
  instruction_ = &instruction;
  modifiers_ = instruction.modifiers;
  operands_used_ = temporaries_used_ = 0;
  is_jump_ = false;
  unread_handler_ = nullptr;
  const std::size_t first_step = program.code.size();
  try {
    const auto found = all_opcodes().find(instruction.opcode);
    if (found == all_opcodes().end()) {
      if (unit_.module->version > newest_known_version) refuse("is newer than the simulator");
      fail(quoted(instruction.opcode) + " is no instruction");
    }
    if (unit_.module->address_bits != 64) refuse("is in PTX without \".address_size 64\"");
    refuse_by_modifier(*this);
    found->second(*this);
    if (!modifiers_.empty() || operands_used_ != operand_count()) refuse();
  } catch (const Refusal& refusal) {
    program.code.resize(first_step);
    is_jump_ = false;
    unread_handler_ = nullptr;
    emit(run_refused, {}, {}, Flow::effect).target =
        static_cast<std::uint32_t>(program.refusals.size());
    program.refusals.push_back(
        compose("reaches {}, which {}", full_name(instruction), refusal.why));
  }
  apply_guard(first_step);
  if (is_jump_) jumps_.push_back(program.code.size() - 1);
  if (unread_handler_ != nullptr) if_unread_.emplace_back(program.code.size() - 1, unread_handler_);

  const auto own = [&](parse::Place place) {
    const auto file = unit_.files.find(place.file);
    return file != unit_.files.end() ? parse::Place{file->second, place.line} : parse::Place{};
  };
  program.sources.resize(program.code.size(),
                         {instruction.line, own(instruction.place), own(instruction.outermost)});
}

void Decoder::apply_guard(std::size_t first_step) {
  auto& code = program.code;
  if (instruction_->guard.empty() || first_step == code.size()) return;
  const Found found = find(instruction_->guard);
  if (found.variable == nullptr || found.variable->type != Type::pred ||
      found.variable->space != Space::reg) {
    fail(quoted(instruction_->guard) + " is not declared as a predicate");
  }
  Operand guard = register_of(found, 0);
  const auto steps = [&] { return code.begin() + static_cast<std::ptrdiff_t>(first_step); };
  const auto changes_guard = [&](const Instruction& step) {
    return std::any_of(step.out.begin(), step.out.end(),
                       [&](Operand each) { return each.index == guard.index; });
  };
  if (std::any_of(steps(), code.end() - 1, changes_guard)) {
    const Operand saved = temporary();
    copy(saved, guard);
    guard = saved;
    std::rotate(steps(), code.end() - 1, code.end());
    ++first_step;
  }
  for (auto step = steps(); step != code.end(); ++step) {
    step->is_guarded = true;
    step->guard_negated = instruction_->guard_negated;
    step->guard = guard;
  }
}

void Decoder::finish_function(const std::vector<std::uint32_t>& starts) {
  for (const std::size_t jump : jumps_)
    program.code[jump].target = starts[program.code[jump].target];
  for (std::size_t i = first_table_; i < program.jump_tables.size(); ++i) {
    for (std::uint32_t& target : program.jump_tables[i]) target = starts[target];
  }
  std::vector<bool> is_read(function_.registers);
  const auto note = [&](Operand operand) {
    if (!operand.is_constant()) is_read[operand.index] = true;
  };
  for (std::size_t i = function_.entry; i < program.code.size(); ++i) {
    std::for_each_n(program.code[i].in.begin(), program.code[i].in_count, note);
  }
  for (const Binding& result : function_.results) note(result.operand);
  for (auto site = program.calls.rbegin(); site != program.calls.rend() && site->caller == index_;
       ++site) {
    for (const Binding& argument : site->arguments) note(argument.operand);
  }
  for (const auto& [step, handler] : if_unread_) {
    if (!is_read[program.code[step].out[0].index]) program.code[step].run = handler;
  }
}

void Decoder::refuse(std::string why) { throw Refusal{std::move(why)}; }

void Decoder::fail(std::string_view what) const { throw parse::Error(instruction_->line, what); }

bool Decoder::has(std::string_view modifier) const {
  return std::find(modifiers_.begin(), modifiers_.end(), modifier) != modifiers_.end();
}

bool Decoder::take(std::string_view modifier) {
  const auto found = std::find(modifiers_.begin(), modifiers_.end(), modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

std::optional<unsigned> Decoder::take_any(Words modifiers) {
  for (const std::string_view& each : modifiers) {
    if (take(each)) return static_cast<unsigned>(&each - modifiers.begin());
  }
  return std::nullopt;
}

unsigned Decoder::take_one(Words modifiers) {
  const auto taken = take_any(modifiers);
  if (!taken) refuse();
  return *taken;
}

bool Decoder::take_prefixed(std::string_view prefix) {
  const auto found = std::find_if(modifiers_.begin(), modifiers_.end(), [&](std::string_view each) {
    return support::starts_with(each, prefix);
  });
  return found != modifiers_.end() && take(*found);
}

std::optional<Space> Decoder::take_space() {
  for (const std::string_view each : modifiers_) {
    const auto space = parse::space_named(each);
    if (space && space != Space::reg && take(each)) return space;
  }
  return std::nullopt;
}

Type Decoder::take_type() {
  for (const std::string_view each : modifiers_) {
    const auto type = parse::type_named(each);
    if (type && take(each)) return *type;
  }
  refuse();
}

Type Decoder::take_type(std::initializer_list<Type> allowed) {
  const Type type = take_type();
  if (std::find(allowed.begin(), allowed.end(), type) == allowed.end()) refuse();
  return type;
}

const parse::Operand& Decoder::operand(std::size_t index) {
  if (index >= operand_count()) fail(full_name(*instruction_) + " has too few operands");
  operands_used_ = std::max(operands_used_, index + 1);
  return instruction_->operands[index];
}

Operand Decoder::constant(std::uint64_t value) {
  const auto [kept, is_new] =
      output_.constants.try_emplace(value, static_cast<std::uint32_t>(program.constants.size()));
  if (is_new) {
    if (kept->second == max_constants) {
      fail(compose("there are more than the limit of {} different constants", max_constants));
    }
    program.constants.emplace_back().fill(value);
  }
  return {kept->second | Operand::constant_flag};
}

Operand Decoder::fresh_register() {
  if (function_.registers == max_registers) {
    fail(compose("a function uses more than the limit of {} registers", max_registers));
  }
  return {function_.registers++};
}

Operand Decoder::temporary() {
  if (temporaries_used_ == temporaries_.size()) temporaries_.push_back(fresh_register());
  return temporaries_[temporaries_used_++];
}

Operand Decoder::carry() {
  if (!carry_) carry_ = fresh_register();
  return *carry_;
}

Instruction& Decoder::emit(Handler handler, const Operands& outputs, const Operands& inputs,
                           Flow flow) {
  if (program.code.size() + 1 == max_program_steps) {
    fail(compose("the code takes more than the limit of {} steps to write", max_program_steps));
  }
  Instruction& step = program.code.emplace_back();
  if (outputs.size() > step.out.size() || inputs.size() > step.in.size()) refuse();
  step.run = handler;
  step.flow = flow;
  step.out.fill(reserved::sink);
  step.out_count = static_cast<std::uint8_t>(outputs.size());
  step.in_count = static_cast<std::uint8_t>(inputs.size());
  std::copy(outputs.begin(), outputs.end(), step.out.begin());
  std::copy(inputs.begin(), inputs.end(), step.in.begin());
  return step;
}

Operand Decoder::compute(Handler handler, const Operands& inputs, Flow flow, Modes modes) {
  const Operand result = temporary();
  emit(handler, {result}, inputs, flow).modes = modes;
  return result;
}

Instruction& Decoder::emit_plain(Handler handler, std::initializer_list<Type> types, Flow flow) {
  Operands inputs;
  for (const Type type : types) inputs.push_back(in(inputs.size() + 1, type));
  return emit(handler, {out(0)}, inputs, flow);
}

void Decoder::copy(Operand to, Operand from) {
  emit(lanewise_fast([](std::uint64_t a) { return a; }), {to}, {from}, Flow::copy);
}

void Decoder::if_unread(Handler handler) { unread_handler_ = handler; }

}  // namespace cudaload::sim::ptx::compile
