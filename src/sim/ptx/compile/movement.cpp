// Moves, loads, stores, and addresses.
#include "sim/ptx/compile/families.hpp"
#include "sim/ptx/compile/lanewise.hpp"
#include "sim/ptx/execute/block.hpp"
#include "sim/ptx/execute/memory.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

using std::uint64_t;
using Kind = parse::Operand::Kind;

void emit_part(Decoder& d, Operand to, Operand whole, unsigned shift) {
  d.emit(lanewise_fast([](Modes m, uint64_t a) { return a >> m.detail; }), {to}, {whole},
         Flow::copy)
      .modes.detail = shift;
}

void emit_joining(Decoder& d, Operand to, Operand low, Operand high, unsigned bits) {
  d.emit(lanewise_fast([](Modes m, uint64_t a, uint64_t b) {
           return (a & low_bits(m.detail)) | b << m.detail;
         }),
         {to}, {low, high}, Flow::pack)
      .modes.detail = bits;
}

// The sources are saved first, since they may be among the destinations.
void move_elements(Decoder& d, Type type, unsigned count) {
  Decoder::Operands values = d.ins(d.operand(1), type, count);
  for (Operand& value : values) {
    const Operand saved = d.temporary();
    d.copy(saved, value);
    value = saved;
  }
  const Decoder::Operands targets = d.outs(d.operand(0), count);
  for (unsigned i = 0; i < count; ++i) d.copy(targets[i], values[i]);
}

void move(Decoder& d) {
  const unsigned length = take_vector_length(d);
  const Type type = d.take_type();
  if (type == Type::b128) return move_elements(d, Type::b64, 2 * length);
  if (length > 1) return move_elements(d, type, length);
  const bool splits = d.operand(0).kind == Kind::vector;
  const parse::Operand& vector = d.operand(splits ? 0 : 1);
  if (vector.kind != Kind::vector) return d.copy(d.out(0), d.in(1, type));

  const auto count = static_cast<unsigned>(vector.parts.size());
  const unsigned bits = 8 * parse::size_of(type) / count;
  if (count != 1 && count != 2 && count != 4) Decoder::refuse();
  if (splits) {
    const Operand whole = d.in(1, type);
    for (unsigned i = count; i-- > 0;) emit_part(d, d.out(vector.parts[i]), whole, i * bits);
    return;
  }
  const Decoder::Operands parts = d.ins(vector, bits == 32 ? Type::b32 : Type::b16, count);
  Operand joined = parts[0];
  for (unsigned i = 1; i < count; ++i) {
    const Operand next = d.temporary();
    emit_joining(d, next, joined, parts[i], i * bits);
    joined = next;
  }
  d.copy(d.out(0), joined);
}

void select(Decoder& d) {
  const Type type = d.take_type();
  d.emit_plain(select_handler(), {type, type, Type::pred}, Flow::select);
}

struct Transfer {
  Type type;
  Shape shape;
  Location location;
};

Transfer take_transfer(Decoder& d, std::size_t address_operand) {
  Shape shape;
  take_order(d, shape);
  shape.count = static_cast<std::uint8_t>(take_vector_length(d));
  Type type = d.take_type();
  if (type == Type::b128) {
    type = Type::b64;
    shape.count *= 2;
  }
  shape.element = static_cast<std::uint8_t>(parse::size_of(type));
  shape.is_signed = is_signed(type);
  if (shape.count > 4 || type == Type::pred || type == Type::opaque) Decoder::refuse();
  // These two go past the cache that could hold a stale value.
  if (d.take_any({"cv", "wt"})) shape.order = Order::strong;
  take_cache_hints(d, 2);
  return {type, shape,
          d.address(d.operand(address_operand), d.take_space().value_or(Space::generic))};
}

// All threads read the same argument, at an offset that is checked here.
void read_argument(Warp& warp, const Instruction& instruction, Mask lanes) {
  const Shape shape = instruction.shape;
  for (std::size_t i = 0; i < shape.count; ++i) {
    uint64_t value = 0;
    std::memcpy(&value, &warp.block.grid.arguments[instruction.offset + i * shape.element],
                shape.element);
    value = extend(value, 8U * shape.element, shape.is_signed);
    Lanes& to = warp.write(instruction.out[i]);
    for_lanes_fast(lanes, [&to, value](unsigned lane) { to[lane] = value; });
  }
}

void load_values(Decoder& d) {
  const auto [type, shape, location] = take_transfer(d, 1);
  const Decoder::Operands targets = d.outs(d.operand(0), shape.count);
  const uint64_t offset = location.offset - window::param;
  if (location.space == Space::param && location.base.is_constant() &&
      offset < d.argument_bytes() && offset + shape.bytes() <= d.argument_bytes()) {
    Instruction& step = d.emit(read_argument, targets, {});
    step.shape = shape;
    step.offset = offset;
  } else {
    emit_access(d, load_handler(), location, shape, targets, {});
  }
}

void store_values(Decoder& d) {
  const auto [type, shape, location] = take_transfer(d, 0);
  emit_access(d, store_handler(), location, shape, {}, d.ins(d.operand(1), type, shape.count));
}

Space take_named_space(Decoder& d) {
  const auto space = d.take_space();
  if (!space) Decoder::refuse();
  return *space;
}

// Addresses in the other spaces are generic ones already.
uint64_t window_of(Space space) {
  return space == Space::shared ? window::shared : space == Space::local ? window::local : 0;
}

void convert_address(Decoder& d) {
  const bool is_inward = d.take("to");
  const Space space = take_named_space(d);
  const uint64_t base = window_of(space == Space::param && !d.in_kernel() ? Space::local : space);
  const Operand value = d.in(1, d.take_type({Type::u64}));
  if (base == 0) return d.copy(d.out(0), value);
  d.emit(lanewise_fast([](std::uint32_t offset, uint64_t start) { return start + offset; }),
         {d.out(0)}, {value, d.constant(is_inward ? 0 : base)}, Flow::copy);
}

void test_space(Decoder& d) {
  const Space space = take_named_space(d);
  d.emit(
       [](Warp& warp, const Instruction& instruction, Mask lanes) {
         for_lanes(lanes, [&](unsigned lane) {
           const uint64_t address = warp.read(instruction.in[0])[lane];
           const uint64_t base = window::of(address);
           Space own = base == window::shared  ? Space::shared
                       : base == window::local ? Space::local
                       : base == window::param ? Space::param
                                               : Space::global;
           if (own == Space::global && instruction.shape.space == Space::constant) {
             const Region* region = warp.block.launch.host.region_at(address);
             if (region != nullptr && region->is_constant) own = Space::constant;
           }
           warp.write(instruction.out[0])[lane] = to_bits(own == instruction.shape.space);
         });
       },
       {d.out(0)}, {d.in(1, Type::u64)})
      .shape.space = space;
}

// These only tune caches, and the simulator has none.
void hint(Decoder& d) {
  d.take_space();
  d.take_any({"fractional", "range", "cvt"});
  while (d.take_prefixed("L1") || d.take_prefixed("L2")) {
  }
  if (d.operand_count() != 0) d.operand(d.operand_count() - 1);
  if (d.opcode() == "createpolicy" && d.take("b64")) d.copy(d.out(0), d.constant(0));
}

void allocate_on_stack(Decoder& d) {
  d.take_type({Type::u64});
  const Operand alignment = d.operand_count() > 2 ? d.in(2, Type::u32) : d.constant(8);
  d.emit(
      [](Warp& warp, const Instruction& instruction, Mask lanes) {
        for_lanes(lanes, [&](unsigned lane) {
          const uint64_t size = std::min(warp.read(instruction.in[0])[lane], low_bits(40));
          const uint64_t unit = std::max<uint64_t>(
              static_cast<std::uint32_t>(warp.read(instruction.in[1])[lane]), 16);
          const uint64_t start = round_up(warp.stack_tops[lane], unit);
          warp.set_stack_top(instruction, lane, start + size);
          warp.write(instruction.out[0])[lane] = start;
        });
      },
      {d.out(0)}, {d.in(1, Type::u64), alignment}, Flow::effect);
}

void save_stack(Decoder& d) {
  d.take_type({Type::u32, Type::u64});
  d.emit(
      [](Warp& warp, const Instruction& instruction, Mask lanes) {
        for_lanes(lanes, [&](unsigned lane) {
          warp.write(instruction.out[0])[lane] = warp.stack_tops[lane];
        });
      },
      {d.out(0)}, {});
}

void restore_stack(Decoder& d) {
  d.emit(
      [](Warp& warp, const Instruction& instruction, Mask lanes) {
        for_lanes(lanes, [&](unsigned lane) {
          warp.set_stack_top(instruction, lane, warp.read(instruction.in[0])[lane] & low_bits(32));
        });
      },
      {}, {d.in(0, d.take_type({Type::u32, Type::u64}))}, Flow::effect);
}

}  // namespace

unsigned take_vector_length(Decoder& decoder) {
  return decoder.take("v2") ? 2 : decoder.take("v4") ? 4 : 1;
}

void take_order(Decoder& decoder, Shape& shape) {
  if (decoder.take_any({"cta", "cluster"})) shape.scope = Scope::block;
  decoder.take_any({"gpu", "sys"});
  decoder.take("mmio");
  if (shape.order == Order::weak && decoder.take("weak")) return;
  if (decoder.take_any({"volatile", "relaxed", "acquire"})) shape.order = Order::strong;
  if (decoder.take_any({"release", "acq_rel"})) shape.order = Order::releasing;
}

void take_cache_hints(Decoder& decoder, std::size_t policy_operand) {
  if (decoder.take("L2::cache_hint")) decoder.operand(policy_operand);
  while (decoder.take_any({"ca", "cg", "cs", "lu", "wb", "nc"}) || decoder.take_prefixed("L1::") ||
         decoder.take_prefixed("L2::")) {
  }
}

Instruction& emit_access(Decoder& decoder, Handler handler, const Location& location, Shape shape,
                         const Decoder::Operands& outputs, Decoder::Operands inputs) {
  inputs.insert(inputs.begin(), location.base);
  Instruction& step = decoder.emit(handler, outputs, inputs, Flow::memory);
  step.shape = shape;
  step.shape.space = location.space;
  step.offset = location.offset;
  return step;
}

Handler load_handler() {
  return [](Warp& warp, const Instruction& step, Mask lanes) {
    load(warp, step, lanes, step.shape, {warp.read(step.in[0]), step.offset}, step.out.data());
  };
}

Handler store_handler() {
  return [](Warp& warp, const Instruction& step, Mask lanes) {
    store(warp, step, lanes, step.shape, {warp.read(step.in[0]), step.offset}, &step.in[1]);
  };
}

Handler select_handler() {
  return lanewise_fast([](uint64_t a, uint64_t b, uint64_t is_first) {
    return b ^ ((a ^ b) & (0 - (is_first & 1U)));
  });
}

Operand upper_half(Decoder& decoder, Operand pair) {
  const Operand half = decoder.temporary();
  emit_part(decoder, half, pair, 16);
  return half;
}

void join_halves(Decoder& decoder, Operand to, Operand low, Operand high) {
  emit_joining(decoder, to, low, high, 16);
}

void add_movement(Opcodes& opcodes) {
  for (const char* name : {"prefetch", "prefetchu", "applypriority", "discard", "createpolicy"})
    opcodes[name] = hint;
  opcodes.insert({{"mov", move},
                  {"selp", select},
                  {"ld", load_values},
                  {"ldu", load_values},
                  {"st", store_values},
                  {"cvta", convert_address},
                  {"isspacep", test_space},
                  {"alloca", allocate_on_stack},
                  {"stacksave", save_stack},
                  {"stackrestore", restore_stack}});
}

}  // namespace cudaload::sim::ptx::compile
