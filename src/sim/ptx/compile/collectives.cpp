// What the lanes of a warp do together, and barriers.
#include <algorithm>

#include "sim/ptx/compile/families.hpp"
#include "sim/ptx/compile/lanewise.hpp"
#include "sim/ptx/execute/block.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

using std::uint32_t;
using std::uint64_t;

template <Collective collective>
void meet(Warp& warp, const Instruction& /*instruction*/, Mask lanes) {
  warp.meet(lanes, collective);
}

uint32_t detail_of(const Meeting& meeting, unsigned lane) {
  return meeting.instructions[lane]->modes.detail;
}

Lanes first_inputs(const Meeting& meeting) {
  Lanes values{};
  for_lanes(meeting.lanes, [&](unsigned lane) { values[lane] = meeting.input(lane, 0); });
  return values;
}

void put_all(const Meeting& meeting, uint64_t value) {
  for_lanes(meeting.lanes, [&](unsigned lane) { meeting.put(lane, 0, value); });
}

void read_active(Warp& warp, const Instruction& instruction, Mask lanes) {
  for_lanes(lanes, [&](unsigned lane) { warp.write(instruction.out[0])[lane] = lanes; });
}

// Before Volta, these instructions had no mask, and were for the lanes that ran them.
Operand members(Decoder& d, std::size_t index) {
  return d.take("sync") ? d.in(index, Type::b32) : d.compute(read_active, {});
}

void synchronize(const Meeting& meeting) {
  meeting.warp.block.tell(&Observer::synchronizes, meeting.warp, meeting.lanes);
}

// A lane that does not take part gives no defined value. Here it gives zero. PTX does not promise
// that a shuffle orders memory, but cooperative groups rely on it.
void exchange(const Meeting& meeting) {
  const Lanes values = first_inputs(meeting);
  for_lanes(meeting.lanes, [&](unsigned lane) {
    const unsigned by = meeting.input(lane, 1) & 31U;
    const uint64_t limits = meeting.input(lane, 2);
    const unsigned segment = limits >> 8U & 31U;
    const unsigned bound = (lane & segment) | (limits & 31U & ~segment);
    const uint32_t mode = detail_of(meeting, lane);
    const std::array sources{lane - by, lane + by, lane ^ by, (lane & segment) | (by & ~segment)};
    const bool is_in_range = mode == 0 ? lane >= by + bound : sources[mode] <= bound;
    const unsigned from = is_in_range ? sources[mode] : lane;
    meeting.put(lane, 0, values[from]);
    meeting.put(lane, 1, to_bits(is_in_range));
    if (meeting.warp.is_watched)
      meeting.warp.block.tell(&Observer::receives, meeting, only(lane), only(from));
  });
  synchronize(meeting);
}

void shuffle(Decoder& d) {
  const Type type = d.take_type({Type::b32});
  const auto [value, is_in_range] = d.out_pair(0);
  d.emit(meet<exchange>, {value, is_in_range},
         {d.in(1, type), d.in(2, type), d.in(3, type), members(d, 4)}, Flow::exchange)
      .modes.detail = d.take_one({"up", "down", "bfly", "idx"});
}

void count_votes(const Meeting& meeting) {
  const Mask ayes = true_lanes(first_inputs(meeting));
  const bool all = ayes == meeting.lanes;
  const std::array results{to_bits(all), to_bits(ayes != 0), to_bits(all || ayes == 0),
                           to_bits(ayes)};
  for_lanes(meeting.lanes,
            [&](unsigned lane) { meeting.put(lane, 0, results[detail_of(meeting, lane)]); });
}

void vote(Decoder& d) {
  d.take_type({Type::pred, Type::b32});
  d.emit(meet<count_votes>, {d.out(0)}, {d.in(1, Type::pred), members(d, 2)}, Flow::summary)
      .modes.detail = d.take_one({"all", "any", "uni", "ballot"});
}

template <bool needs_all>
void find_matches(const Meeting& meeting) {
  const Lanes values = first_inputs(meeting);
  const uint64_t kept = low_bits(detail_of(meeting, first_of(meeting.lanes)));
  for (Mask open = meeting.lanes; open != 0;) {
    const uint64_t value = values[first_of(open)];
    const Mask same =
        lanes_where(open, [&](unsigned lane) { return ((values[lane] ^ value) & kept) == 0; });
    for_lanes(same, [&](unsigned lane) {
      meeting.put(lane, 0, needs_all && same != meeting.lanes ? 0 : same);
      meeting.put(lane, 1, to_bits(same == meeting.lanes));
    });
    open &= ~same;
  }
}

void match(Decoder& d) {
  const Type type = d.take_type({Type::b32, Type::b64});
  const auto [mask, all_match] = d.out_pair(0);
  const Handler handler =
      d.take_one({"any", "all"}) == 1 ? meet<find_matches<true>> : meet<find_matches<false>>;
  d.emit(handler, {mask, all_match}, {d.in(1, type), members(d, 2)}, Flow::summary).modes.detail =
      8 * parse::size_of(type);
}

void fold(const Meeting& meeting) {
  const unsigned first = first_of(meeting.lanes);
  const Instruction& instruction = *meeting.instructions[first];
  const auto value_of = [&](unsigned lane) {
    return from_bits<std::int64_t>(extend(meeting.input(lane, 0), 32, instruction.shape.is_signed));
  };
  std::int64_t all = value_of(first);
  for_lanes(meeting.lanes & ~only(first), [&](unsigned lane) {
    const std::int64_t own = value_of(lane);
    all = std::array{all + own, std::min(all, own), std::max(all, own),
                     all & own, all | own,          all ^ own}[instruction.modes.detail];
  });
  put_all(meeting, to_bits(all));
  if (meeting.warp.is_watched)
    meeting.warp.block.tell(&Observer::receives, meeting, meeting.lanes, meeting.lanes);
}

void reduce(Decoder& d) {
  const Type type = d.take_type({Type::b32, Type::u32, Type::s32});
  Instruction& step =
      d.emit(meet<fold>, {d.out(0)}, {d.in(1, type), members(d, 2)}, Flow::exchange);
  step.modes.detail = d.take_one({"add", "min", "max", "and", "or", "xor"});
  step.shape.is_signed = is_signed(type);
}

void choose_leader(const Meeting& meeting) {
  const unsigned leader = first_of(meeting.lanes);
  put_all(meeting, leader);
  for_lanes(meeting.lanes, [&](unsigned lane) { meeting.put(lane, 1, to_bits(lane == leader)); });
}

void elect(Decoder& d) {
  const auto [leader, is_leader] = d.out_pair(0);
  d.emit(meet<choose_leader>, {leader, is_leader}, {members(d, 1)}, Flow::summary);
}

void active_mask(Decoder& d) {
  d.take_type({Type::b32});
  d.emit(read_active, {d.out(0)}, {});
}

void barrier(Decoder& d) {
  if (d.take("warp")) {
    d.emit(meet<synchronize>, {}, {members(d, 0)}, Flow::effect);
    return;
  }
  d.take("cta");
  const unsigned kind = d.take_one({"sync", "arrive", "red"});
  const bool reduces = kind == 2;
  uint32_t mode = d.take("aligned") || d.opcode() == "bar" ? barrier_mode::aligned : 0;
  if (kind == 1) mode |= barrier_mode::passes;
  if (reduces) {
    mode |= std::array{barrier_mode::counts, barrier_mode::all, barrier_mode::any}.at(
        d.take_one({"popc", "and", "or"}));
    d.take_type({Type::u32, Type::pred});
  }
  const std::size_t first = reduces ? 1 : 0;
  const bool has_count = d.operand_count() == (reduces ? 4U : 2U);
  const Operand threads = has_count ? d.in(first + 1, Type::u32) : d.constant(0);
  const Operand predicate = reduces ? d.in(has_count ? 3 : 2, Type::pred) : d.constant(0);
  d.emit(meet<Block::arrive>, {reduces ? d.out(0) : reserved::sink},
         {d.in(first, Type::u32), threads, predicate, d.constant(all_lanes)}, Flow::effect)
      .modes.detail = mode;
}

}  // namespace

void add_collectives(Opcodes& opcodes) {
  opcodes.insert({{"shfl", shuffle},
                  {"vote", vote},
                  {"match", match},
                  {"redux", reduce},
                  {"elect", elect},
                  {"activemask", active_mask},
                  {"bar", barrier},
                  {"barrier", barrier}});
}

}  // namespace cudaload::sim::ptx::compile
