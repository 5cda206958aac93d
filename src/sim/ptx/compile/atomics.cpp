// Atomic operations and fences.
#include <algorithm>

#include "sim/ptx/compile/families.hpp"
#include "sim/ptx/compile/formats.hpp"
#include "sim/ptx/compile/lanewise.hpp"
#include "sim/ptx/execute/block.hpp"
#include "sim/ptx/execute/memory.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

using std::uint32_t;
using std::uint64_t;
using Kind = Access::Kind;

template <Kind kind = Kind::update, typename Lambda>
Handler atomic(Lambda lambda) {
  static const Combine combine = lambda;
  return [](Warp& warp, const Instruction& instruction, Mask lanes) {
    update(warp, instruction, lanes, kind, combine);
  };
}

// For an operation whose order among its like does not change what memory holds in the end.
template <typename Lambda>
Handler commuting(Decoder& d, Lambda lambda) {
  d.if_unread(atomic<Kind::blind_update>(lambda));
  return atomic(lambda);
}

// The sum of single-precision numbers flushes, but only in global memory.
template <Type type>
Handler floating_sum() {
  return atomic([](uint64_t old, uint64_t b, uint64_t, Space space) {
    const Format format = format_of(type);
    Modes modes;
    modes.flush = type == Type::f32 && space == Space::global;
    const auto sum = [&](unsigned shift) {
      return narrow(
                 format,
                 widen(format, old >> shift, modes.flush) + widen(format, b >> shift, modes.flush),
                 modes)
             << shift;
    };
    return is_pair(type) ? sum(0) | sum(16) : sum(0);
  });
}

Handler sum_for(Decoder& d, Type type) {
  const auto add = [](uint64_t old, uint64_t b, uint64_t, Space) { return old + b; };
  switch (type) {
    case Type::f16: return floating_sum<Type::f16>();
    case Type::f16x2: return floating_sum<Type::f16x2>();
    case Type::bf16: return floating_sum<Type::bf16>();
    case Type::bf16x2: return floating_sum<Type::bf16x2>();
    case Type::f32: return floating_sum<Type::f32>();
    case Type::f64: return floating_sum<Type::f64>();
    default: break;
  }
  if (!is_integer(type)) Decoder::refuse();
  return commuting(d, add);
}

Handler extreme_for(Decoder& d, Type type, bool is_max) {
  return by_word(type, [&](auto zero) {
    using T = decltype(zero);
    const auto larger = [](uint64_t old, uint64_t b, uint64_t, Space) {
      return to_bits(std::max(from_bits<T>(old), from_bits<T>(b)));
    };
    const auto smaller = [](uint64_t old, uint64_t b, uint64_t, Space) {
      return to_bits(std::min(from_bits<T>(old), from_bits<T>(b)));
    };
    return is_max ? commuting(d, larger) : commuting(d, smaller);
  });
}

Handler operation_for(Decoder& d, Type type) {
  if (d.take("add")) return sum_for(d, type);
  if (is_floating(type)) Decoder::refuse();
  if (const auto is_max = d.take_any({"min", "max"})) return extreme_for(d, type, *is_max == 1);
  if (d.take("cas")) {
    return by_integer(type, [](auto zero) {
      using T = decltype(zero);
      return atomic<Kind::compare_and_swap>([](uint64_t old, uint64_t b, uint64_t c, Space) {
        return from_bits<T>(old) == from_bits<T>(b) ? c : old;
      });
    });
  }
  if (d.take("and"))
    return commuting(d, [](uint64_t old, uint64_t b, uint64_t, Space) { return old & b; });
  if (d.take("or"))
    return commuting(d, [](uint64_t old, uint64_t b, uint64_t, Space) { return old | b; });
  if (d.take("xor"))
    return commuting(d, [](uint64_t old, uint64_t b, uint64_t, Space) { return old ^ b; });
  const std::array handlers{
      atomic<Kind::swap>([](uint64_t, uint64_t b, uint64_t, Space) { return b; }),
      atomic([](uint64_t old, uint64_t b, uint64_t, Space) {
        return old >= from_bits<uint32_t>(b) ? 0 : old + 1;
      }),
      atomic([](uint64_t old, uint64_t b, uint64_t, Space) {
        return old == 0 || old > from_bits<uint32_t>(b) ? b : old - 1;
      })};
  return handlers.at(d.take_one({"exch", "inc", "dec"}));
}

template <Kind kind>
void wide_atomic(Warp& warp, const Instruction& instruction, Mask lanes) {
  update_wide(warp, instruction, lanes, kind);
}

void wide_operation(Decoder& d, const Location& location, Shape shape) {
  const bool compares = d.take_one({"exch", "cas"}) == 1;
  Decoder::Operands values = d.ins(d.operand(2), Type::b64, 2);
  if (compares) {
    for (const Operand half : d.ins(d.operand(3), Type::b64, 2)) values.push_back(half);
  }
  shape.element = 8;
  shape.count = 2;
  emit_access(d, compares ? wide_atomic<Kind::compare_and_swap> : wide_atomic<Kind::swap>, location,
              shape, d.outs(d.operand(0), 2), values);
}

// A vector's elements are each atomic on their own. The results are given last, since they may take
// the registers of the operands.
void emit_vector(Decoder& d, Handler handler, Location location, Shape shape,
                 const Decoder::Operands& values, const Decoder::Operands& results) {
  Decoder::Operands found;
  for (const Operand value : values) {
    found.push_back(d.temporary());
    emit_access(d, handler, location, shape, {found.back()}, {value, d.constant(0)});
    location.offset += shape.element;
  }
  for (std::size_t i = 0; i < results.size(); ++i) d.copy(results[i], found[i]);
}

void atomic_operation(Decoder& d) {
  const bool has_result = d.opcode() == "atom";
  const bool compares = d.has("cas");
  const std::size_t first = has_result ? 1 : 0;
  const unsigned count = take_vector_length(d);
  const Type type = d.take_type();
  Shape shape{Space::generic, Order::strong, static_cast<std::uint8_t>(parse::size_of(type))};
  take_order(d, shape);
  if (shape.element < 2 || (count > 1 && !is_floating(type))) Decoder::refuse();
  d.take("noftz");
  take_cache_hints(d, first + 2);
  const Location location = d.address(d.operand(first), d.take_space().value_or(Space::generic));
  if (type == Type::b128)
    return has_result ? wide_operation(d, location, shape) : Decoder::refuse();
  const Decoder::Operands values = d.ins(d.operand(first + 1), type, count);
  const Operand replacement = compares ? d.in(first + 2, type) : d.constant(0);
  const Decoder::Operands results =
      has_result ? d.outs(d.operand(0), count) : Decoder::Operands(count, reserved::sink);
  const Handler handler = operation_for(d, type);
  if (count > 1) return emit_vector(d, handler, location, shape, values, results);
  emit_access(d, handler, location, shape, results, {values[0], replacement});
}

// Memory is always in order here, so only the checks have a use for a fence.
void fence(Decoder& d) {
  const bool releases = !d.take("acquire");
  d.take_any({"sc", "acq_rel", "release"});
  const bool is_narrow = d.take_one({"cta", "cluster", "gl", "gpu", "sys"}) < 2;
  if (!releases) return;
  d.emit([](Warp& warp, const Instruction& step,
            Mask lanes) { warp.block.tell(&Observer::fences, warp, lanes, step.shape.scope); },
         {}, {})
      .shape.scope = is_narrow ? Scope::block : Scope::device;
}

}  // namespace

void add_atomics(Opcodes& opcodes) {
  opcodes["atom"] = opcodes["red"] = atomic_operation;
  opcodes["fence"] = opcodes["membar"] = fence;
}

}  // namespace cudaload::sim::ptx::compile
