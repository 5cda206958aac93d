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
  d.if_unread(atomic<Kind::blind_update>(add));
  return atomic(add);
}

Handler extreme_for(Type type, bool is_max) {
  return by_word(type, [&](auto zero) {
    using T = decltype(zero);
    return is_max ? atomic([](uint64_t old, uint64_t b, uint64_t, Space) {
      return to_bits(std::max(from_bits<T>(old), from_bits<T>(b)));
    })
                  : atomic([](uint64_t old, uint64_t b, uint64_t, Space) {
                      return to_bits(std::min(from_bits<T>(old), from_bits<T>(b)));
                    });
  });
}

Handler operation_for(Decoder& d, Type type) {
  if (d.take("add")) return sum_for(d, type);
  if (is_floating(type)) Decoder::refuse();
  if (const auto is_max = d.take_any({"min", "max"})) return extreme_for(type, *is_max == 1);
  if (d.take("cas")) {
    return by_integer(type, [](auto zero) {
      using T = decltype(zero);
      return atomic<Kind::compare_and_swap>([](uint64_t old, uint64_t b, uint64_t c, Space) {
        return from_bits<T>(old) == from_bits<T>(b) ? c : old;
      });
    });
  }
  const std::array handlers{
      atomic<Kind::swap>([](uint64_t, uint64_t b, uint64_t, Space) { return b; }),
      atomic([](uint64_t old, uint64_t b, uint64_t, Space) { return old & b; }),
      atomic([](uint64_t old, uint64_t b, uint64_t, Space) { return old | b; }),
      atomic([](uint64_t old, uint64_t b, uint64_t, Space) { return old ^ b; }),
      atomic([](uint64_t old, uint64_t b, uint64_t, Space) {
        return old >= from_bits<uint32_t>(b) ? 0 : old + 1;
      }),
      atomic([](uint64_t old, uint64_t b, uint64_t, Space) {
        return old == 0 || old > from_bits<uint32_t>(b) ? b : old - 1;
      })};
  return handlers.at(d.take_one({"exch", "and", "or", "xor", "inc", "dec"}));
}

// A vector's elements are each atomic on their own.
void atomic_operation(Decoder& d) {
  const bool has_result = d.opcode() == "atom";
  const bool compares = d.has("cas");
  const std::size_t first = has_result ? 1 : 0;
  const unsigned count = d.take("v2") ? 2 : d.take("v4") ? 4 : 1;
  const Type type = d.take_type();
  Shape shape;
  shape.order = std::max(take_order(d, Order::strong), Order::strong);
  shape.element = static_cast<std::uint8_t>(parse::size_of(type));
  if (shape.element < 2 || shape.element > 8 || (count > 1 && !is_floating(type)))
    Decoder::refuse();
  d.take("noftz");
  take_cache_hints(d, first + 2);
  Location location = d.address(d.operand(first), d.take_space().value_or(Space::generic));
  const Decoder::Operands values = d.ins(d.operand(first + 1), type, count);
  const Operand replacement = compares ? d.in(first + 2, type) : d.constant(0);
  const Decoder::Operands results =
      has_result ? d.outs(d.operand(0), count) : Decoder::Operands(count, reserved::sink);
  const Handler handler = operation_for(d, type);
  for (unsigned i = 0; i < count; ++i, location.offset += shape.element) {
    emit_access(d, handler, location, shape, {results[i]}, {values[i], replacement});
  }
}

// Memory is always in order here, so only the checks have a use for a fence.
void fence(Decoder& d) {
  const bool releases = !d.take("acquire");
  d.take_any({"sc", "acq_rel", "release"});
  d.take_one({"cta", "cluster", "gl", "gpu", "sys"});
  if (!releases) return;
  d.emit([](Warp& warp, const Instruction&,
            Mask lanes) { warp.block.tell(&Observer::fences, warp, lanes); },
         {}, {});
}

}  // namespace

void add_atomics(Opcodes& opcodes) {
  opcodes["atom"] = opcodes["red"] = atomic_operation;
  opcodes["fence"] = opcodes["membar"] = fence;
}

}  // namespace cudaload::sim::ptx::compile
