// cp.async, and the barriers in shared memory that can wait for it. A copy happens as late as it
// may, and the checks also hear of it as it begins, so that a missing wait or barrier shows.
#include <algorithm>

#include "sim/ptx/compile/families.hpp"
#include "sim/ptx/compile/lanewise.hpp"
#include "sim/ptx/execute/memory.hpp"
#include "sim/ptx/execute/words.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

using std::uint32_t;
using std::uint64_t;

constexpr std::size_t max_pending_copies = 16384;

// The inputs are the destination, the source, and how many bytes to read. The rest become zero.
void begin_copy(Warp& warp, const Instruction& step, Mask lanes) {
  if (warp.copies.size() == max_pending_copies) {
    stop(warp, step, first_of(lanes), CUDA_ERROR_LAUNCH_FAILED, CUDALOAD_SIM_NOT_MODELLED,
         compose("begins a copy while its warp has not waited for {} others", max_pending_copies));
  }
  Warp::PendingCopy copy{
      &step, lanes, warp.read(step.in[0]), warp.read(step.in[1]), {}, warp.committed_groups};
  for_lanes(lanes, [&](unsigned lane) {
    copy.source_bytes[lane] = static_cast<std::uint8_t>(
        std::min(from_bits<uint32_t>(warp.read(step.in[2])[lane]), step.shape.bytes()));
  });
  announce(warp, step, lanes, {copy.to});
  warp.copies.push_back(copy);
}

void perform(Warp& warp, const Warp::PendingCopy& copy, Mask lanes, const Operand* scratch) {
  const Instruction& step = *copy.instruction;
  const auto move_part = [&](Mask writers, Shape shape, unsigned offset) {
    const Mask readers =
        lanes_where(writers, [&](unsigned lane) { return offset < copy.source_bytes[lane]; });
    shape.space = Space::global;
    if (readers != 0) load(warp, step, readers, shape, {copy.from, offset}, scratch);
    shape.space = step.shape.space;
    for_lanes(writers & ~readers, [&](unsigned lane) {
      store_one(warp, step, lane, shape, copy.to[lane] + offset, {});
    });
    if (readers != 0) store(warp, step, readers, shape, {copy.to, offset}, scratch);
  };
  const Mask partial = lanes_where(
      lanes, [&](unsigned lane) { return copy.source_bytes[lane] % step.shape.bytes() != 0; });
  move_part(lanes & ~partial, step.shape, 0);
  for (unsigned offset = 0; partial != 0 && offset < step.shape.bytes(); ++offset)
    move_part(partial, {}, offset);
}

// Completes all but the newest Modes::detail groups. The outputs are scratch registers.
template <bool all>
void await_copies(Warp& warp, const Instruction& step, Mask lanes) {
  for (Warp::PendingCopy& copy : warp.copies) {
    const Mask due = lanes_where(copy.lanes & lanes, [&](unsigned lane) {
      return all || warp.committed_groups[lane] - copy.groups[lane] > step.modes.detail;
    });
    if (due != 0) perform(warp, copy, due, step.out.data());
    copy.lanes &= ~due;
  }
  warp.copies.erase(std::remove_if(warp.copies.begin(), warp.copies.end(),
                                   [](const auto& copy) { return copy.lanes == 0; }),
                    warp.copies.end());
}

Instruction& emit_wait(Decoder& d, Handler handler) {
  return d.emit(handler, {d.temporary(), d.temporary(), d.temporary(), d.temporary()}, {});
}

uint64_t immediate(Decoder& d, std::size_t index) {
  if (d.operand(index).kind != parse::Operand::Kind::integer) Decoder::refuse();
  return d.operand(index).value;
}

void decode_copy(Decoder& d) {
  const uint64_t bytes = immediate(d, 2);
  if (d.take_space() != Space::shared || d.take_space() != Space::global ||
      (bytes != 4 && bytes != 8 && bytes != 16)) {
    Decoder::refuse();
  }
  const bool has_size = d.operand_count() == (d.has("L2::cache_hint") ? 5U : 4U);
  take_cache_hints(d, has_size ? 4 : 3);
  Operand source_bytes = has_size ? d.in(3, Type::u32) : d.constant(bytes);
  if (has_size && d.is_predicate(d.operand(3))) {
    source_bytes =
        d.compute(select_handler(), {d.constant(0), d.constant(bytes), source_bytes}, Flow::select);
  }
  const Operand to = d.value_of(d.address(d.operand(0), Space::shared));
  const Operand from = d.value_of(d.address(d.operand(1), Space::global));
  d.emit(begin_copy, {}, {to, from, source_bytes}, Flow::effect).shape = {
      Space::shared, Order::weak, 4, static_cast<std::uint8_t>(bytes / 4)};
}

/// A barrier in shared memory: the arrivals that are missing, those of a whole phase, and the
/// phase.
namespace counter {
constexpr unsigned count_bits = 20;
constexpr unsigned phase_shift = 2 * count_bits;

uint64_t after_arrival(uint64_t old, uint64_t arrivals, uint64_t drops, Space /*space*/) {
  const uint64_t expected = ((old >> count_bits) - drops) & low_bits(count_bits);
  const uint64_t pending = (old - arrivals) & low_bits(count_bits);
  const uint64_t phase = (old >> phase_shift) + (pending == 0 ? 1 : 0);
  return phase << phase_shift | expected << count_bits | (pending == 0 ? expected : pending);
}
}  // namespace counter

Location counter_at(Decoder& d, std::size_t index) {
  d.take_type({Type::b64});
  return d.address(d.operand(index), d.take_space().value_or(Space::generic));
}

Shape counter_shape(Decoder& d, Order order) {
  Shape shape{Space::shared, order, 8};
  shape.scope = Scope::block;
  take_order(d, shape);
  return shape;
}

void emit_arrival(Decoder& d, const Location& location, Operand result, Operand arrivals,
                  Operand drops) {
  emit_access(d,
              [](Warp& warp, const Instruction& step, Mask lanes) {
                update(warp, step, lanes, Access::Kind::update, counter::after_arrival);
              },
              location, counter_shape(d, Order::releasing), {result}, {arrivals, drops});
}

void asynchronous_copy(Decoder& d) {
  d.take_one({"async"});
  if (d.take("commit_group")) {
    d.emit(
        [](Warp& warp, const Instruction&, Mask lanes) {
          for_lanes(lanes, [&](unsigned lane) { ++warp.committed_groups[lane]; });
        },
        {}, {});
  } else if (d.take("wait_group")) {
    emit_wait(d, await_copies<false>).modes.detail = static_cast<uint32_t>(immediate(d, 0));
  } else if (d.take("wait_all")) {
    emit_wait(d, await_copies<true>);
  } else if (d.take("mbarrier") && d.take("arrive")) {
    emit_wait(d, await_copies<true>);
    emit_arrival(d, counter_at(d, 0), reserved::sink, d.constant(to_bits(d.take("noinc"))),
                 d.constant(0));
  } else {
    decode_copy(d);
  }
}

void test_phase(Decoder& d) {
  const Operand state = d.temporary();
  emit_access(d, load_handler(), counter_at(d, 1), counter_shape(d, Order::strong), {state}, {});
  if (d.operand_count() == 4) d.operand(3);  // How long it may wait.
  d.emit(lanewise([](Modes m, uint64_t now, uint64_t then) {
           return ((now >> counter::phase_shift ^ then >> m.detail) & 1U) != 0;
         }),
         {d.out(0)}, {state, d.in(2, Type::b64)})
      .modes.detail = d.take("parity") ? 0 : counter::phase_shift;
}

void memory_barrier(Decoder& d) {
  if (d.take("init")) {
    const Operand state = d.compute(
        lanewise([](uint32_t count) { return uint64_t{count} << counter::count_bits | count; }),
        {d.in(1, Type::u32)});
    emit_access(d, store_handler(), counter_at(d, 0), {Space::shared, Order::weak, 8}, {}, {state});
  } else if (d.take("inval")) {
    counter_at(d, 0);
  } else if (d.take("pending_count")) {
    d.emit_plain(lanewise([](uint64_t state) { return state & low_bits(counter::count_bits); }),
                 {d.take_type({Type::b64})});
  } else if (d.take_any({"test_wait", "try_wait"})) {
    test_phase(d);
  } else {
    const bool drops = d.take_one({"arrive", "arrive_drop"}) == 1;
    d.take("noComplete");
    const Operand count = d.operand_count() > 2 ? d.in(2, Type::u32) : d.constant(1);
    emit_arrival(d, counter_at(d, 1), d.out(0), count, drops ? count : d.constant(0));
  }
}

}  // namespace

void add_asynchronous(Opcodes& opcodes) {
  opcodes["cp"] = asynchronous_copy;
  opcodes["mbarrier"] = memory_barrier;
}

}  // namespace cudaload::sim::ptx::compile
