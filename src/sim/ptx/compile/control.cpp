// Branches, calls, and the ends of threads.
#include "sim/ptx/compile/families.hpp"
#include "sim/ptx/execute/block.hpp"
#include "sim/ptx/execute/words.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

using Kind = parse::Operand::Kind;

// Calls `each` for each value that the step's first input has, with the lanes that have it.
template <typename Each>
void by_value(Warp& warp, const Instruction& step, Mask lanes, std::uint64_t kept, Each each) {
  const Lanes values = warp.read(step.in[0]);
  while (lanes != 0) {
    const std::uint64_t value = values[first_of(lanes)] & kept;
    const Mask same =
        lanes_where(lanes, [&](unsigned lane) { return (values[lane] & kept) == value; });
    each(value, same);
    lanes &= ~same;
  }
}

void branch(Decoder& d) {
  d.take("uni");
  d.emit([](Warp& warp, const Instruction& step, Mask lanes) { warp.jump(lanes, step.target); }, {},
         {}, Flow::effect);
  d.aim_at(d.operand(0));
}

void jump_by_table(Warp& warp, const Instruction& step, Mask lanes) {
  const auto& table = warp.program.jump_tables[step.target];
  by_value(warp, step, lanes, low_bits(32), [&](std::uint64_t index, Mask same) {
    if (index >= table.size()) {
      stop(warp, step, first_of(same), CUDA_ERROR_INVALID_PC, CUDALOAD_SIM_KERNEL_FAILED,
           compose("branches to target {} of only {}", index, table.size()));
    }
    warp.jump(same, table[index]);
  });
}

void branch_by_index(Decoder& d) {
  d.take_one({"idx"});
  d.take("uni");
  d.emit(jump_by_table, {}, {d.in(0, Type::u32)}, Flow::effect);
  d.aim_at_list(d.operand(1));
}

void call_address(Warp& warp, const Instruction& step, Mask lanes) {
  const auto& functions = warp.program.functions;
  by_value(warp, step, lanes, low_bits(64), [&](std::uint64_t address, Mask same) {
    const std::uint64_t index = (address - window::code) / 16;
    if (address % 16 != 0 || index >= functions.size() || functions[index].is_kernel) {
      stop(warp, step, first_of(same), CUDA_ERROR_INVALID_PC, CUDALOAD_SIM_KERNEL_FAILED,
           compose("calls {:#x}, which is no function of its module", address));
    }
    warp.call(step, same, functions[index]);
  });
}

std::vector<Binding> bind(Decoder& d, const parse::Operand& list, bool are_results) {
  std::vector<Binding> bindings;
  for (const parse::Operand& each : list.parts) {
    if (const auto location = d.variable(each)) {
      if (location->space != Space::local) Decoder::refuse();
      bindings.push_back({location->base, location->offset, true});
    } else {
      bindings.push_back(
          {are_results ? d.out(each) : d.in(each, each.kind == Kind::f32 ? Type::b32 : Type::b64)});
    }
  }
  return bindings;
}

void call(Decoder& d) {
  d.take("uni");
  CallSite site;
  site.caller = d.function_index();
  std::size_t next = 0;
  if (d.operand(0).kind == Kind::list) site.results = bind(d, d.operand(next++), true);
  const parse::Operand& target = d.operand(next++);
  if (next < d.operand_count() && d.operand(next).kind == Kind::list)
    site.arguments = bind(d, d.operand(next++), false);

  const Symbol* callee = d.callee(target);
  if (callee != nullptr && callee->kind == Symbol::Kind::undefined &&
      call_builtin(d, target.name, site))
    return;
  const bool is_direct = callee != nullptr && callee->kind == Symbol::Kind::function;
  if (is_direct) {
    d.uses.callees.push_back(callee->function);
  } else {
    d.uses.calls_by_address = true;
    if (next < d.operand_count()) d.operand(next);  // The prototype.
  }
  const Operand address = is_direct ? d.constant(callee->address) : d.in(target, Type::u64);
  Decoder::Operands results;
  for (const Binding& result : site.results) {
    if (!result.is_address) results.push_back(result.operand);
  }
  d.emit(call_address, results, {address}, Flow::call).target =
      static_cast<std::uint32_t>(d.program.calls.size());
  d.program.calls.push_back(std::move(site));
}

void leave(Decoder& d) {
  d.take("uni");
  if (d.in_kernel() || d.opcode() == "exit") {
    d.emit([](Warp& warp, const Instruction&, Mask lanes) { warp.exit(lanes); }, {}, {},
           Flow::effect);
    return;
  }
  d.emit([](Warp& warp, const Instruction& step,
            Mask lanes) { warp.leave(lanes, warp.program.functions[step.target]); },
         {}, {}, Flow::effect)
      .target = d.function_index();
}

void trap(Decoder& d) {
  d.emit(
      [](Warp& warp, const Instruction& step, Mask lanes) {
        stop(warp, step, first_of(lanes), CUDA_ERROR_LAUNCH_FAILED, CUDALOAD_SIM_KERNEL_FAILED,
             "traps");
      },
      {}, {}, Flow::effect);
}

void sleep(Decoder& d) {
  d.emit(
      [](Warp& warp, const Instruction& step, Mask lanes) {
        constexpr std::uint32_t longest = 1'000'000;
        warp.block.slept +=
            std::min(from_bits<std::uint32_t>(warp.read(step.in[0])[first_of(lanes)]), longest);
      },
      {}, {d.in(0, d.take_type({Type::u32}))});
}

// A kernel here begins only when the one before it has ended, so there is nothing to wait for.
void order_grids(Decoder& d) { d.take_one({"launch_dependents", "wait"}); }

}  // namespace

void add_control(Opcodes& opcodes) {
  opcodes.insert({{"bra", branch},
                  {"brx", branch_by_index},
                  {"call", call},
                  {"ret", leave},
                  {"exit", leave},
                  {"trap", trap},
                  {"nanosleep", sleep},
                  {"griddepcontrol", order_grids}});
}

}  // namespace cudaload::sim::ptx::compile
