// Special registers, such as %tid.
#include "sim/ptx/compile/families.hpp"
#include "sim/ptx/execute/block.hpp"
#include "sim/ptx/execute/words.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

using std::uint64_t;

// The lambda takes the warp and an axis, and gives the value of all lanes.
template <typename Lambda>
Handler uniform(Lambda lambda) {
  static const Lambda kept = lambda;
  return [](Warp& warp, const Instruction& step, Mask lanes) {
    const uint64_t value = kept(warp, step.modes.detail);
    Lanes& to = warp.write(step.out[0]);
    for_lanes_fast(lanes, [&to, value](unsigned lane) { to[lane] = value; });
  };
}

template <typename Lambda>
Handler by_lane(Lambda lambda) {
  static const Lambda kept = lambda;
  return [](Warp& warp, const Instruction& step, Mask lanes) {
    for_lanes(lanes, [&](unsigned lane) { warp.write(step.out[0])[lane] = kept(lane); });
  };
}

void read_thread_id(Warp& warp, const Instruction& step, Mask lanes) {
  const Lanes& ids = warp.thread_ids[step.modes.detail];
  Lanes& to = warp.write(step.out[0]);
  for_lanes_fast(lanes, [&](unsigned lane) { to[lane] = ids[lane]; });
}

// A block's own clock, in cycles and in nanoseconds. A thread that reads it may be waiting for it.
uint64_t read_clock(Warp& warp) {
  constexpr uint64_t cycles_in_a_step = 16;
  warp.block.has_progressed = true;
  return warp.block.steps * cycles_in_a_step + warp.block.slept;
}

using Registers = std::map<std::string_view, Handler>;

Registers with_axes() {
  return {
      {"%tid", read_thread_id},
      {"%ntid", uniform([](Warp& warp, unsigned axis) { return warp.block.launch.block[axis]; })},
      {"%ctaid", uniform([](Warp& warp, unsigned axis) { return warp.block.id[axis]; })},
      {"%nctaid", uniform([](Warp& warp, unsigned axis) { return warp.block.launch.grid[axis]; })}};
}

Registers without_axes() {
  const Handler clock = uniform([](Warp& warp, unsigned) { return read_clock(warp); });
  const Handler clock_high = uniform([](Warp& warp, unsigned) { return read_clock(warp) >> 32U; });
  return {
      {"%laneid", by_lane([](unsigned lane) { return lane; })},
      {"%lanemask_eq", by_lane([](unsigned lane) { return only(lane); })},
      {"%lanemask_lt", by_lane([](unsigned lane) { return low_bits(lane); })},
      {"%lanemask_le", by_lane([](unsigned lane) { return low_bits(lane + 1); })},
      {"%lanemask_ge", by_lane([](unsigned lane) { return ~low_bits(lane); })},
      {"%lanemask_gt", by_lane([](unsigned lane) { return ~low_bits(lane + 1); })},
      {"%warpid", uniform([](Warp& warp, unsigned) { return warp.index; })},
      {"%nwarpid", uniform([](Warp&, unsigned) { return 64U; })},
      {"%smid", uniform([](Warp& warp, unsigned) {
         return warp.block.number % warp.block.launch.multiprocessors;
       })},
      {"%nsmid", uniform([](Warp& warp, unsigned) { return warp.block.launch.multiprocessors; })},
      {"%dynamic_smem_size",
       uniform([](Warp& warp, unsigned) { return warp.block.launch.dynamic_shared_bytes; })},
      {"%total_smem_size", uniform([](Warp& warp, unsigned) {
         return warp.block.launch.kernel.shared_bytes + warp.block.launch.dynamic_shared_bytes;
       })},
      // Cooperative groups find the grid's barrier through these two.
      {"%envreg1",
       uniform([](Warp& warp, unsigned) { return warp.block.launch.grid_workspace >> 32U; })},
      {"%envreg2", uniform([](Warp& warp, unsigned) { return warp.block.launch.grid_workspace; })},
      {"%clock", clock},
      {"%clock64", clock},
      {"%globaltimer", clock},
      {"%globaltimer_lo", clock},
      {"%clock_hi", clock_high},
      {"%globaltimer_hi", clock_high}};
}

// Cooperative groups keep the barriers of large tiles there.
Operand reserved_shared_address(Decoder& decoder) {
  static const parse::Variable* const reserved = [] {
    auto* variable = new parse::Variable;
    variable->name = "reserved by the driver";
    variable->size = 1024;
    return variable;
  }();
  constexpr uint64_t address = uint64_t{reserved_shared_slot} << shared_slot_shift;
  decoder.uses.shared.emplace(address, reserved);
  return decoder.constant(address);
}

bool is_unsupported(std::string_view name) {
  const auto prefixes = {
      "%envreg", "%pm", "%gridid", "%reserved_smem", "%aggr_smem_size", "%current_graph_exec"};
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](const char* each) { return support::starts_with(name, each); });
}

}  // namespace

std::optional<Operand> read_special(Decoder& decoder, const parse::Operand& name) {
  static const auto* const registers = new std::array{without_axes(), with_axes()};
  const std::size_t axis =
      name.component.size() <= 1 ? std::string_view("xyz").find(name.component) : 3;
  const Registers& known = (*registers)[name.component.empty() ? 0 : 1];
  if (const auto found = known.find(name.name); found != known.end() && axis < 3) {
    Modes modes;
    modes.detail = static_cast<std::uint32_t>(axis);
    return decoder.compute(found->second, {}, Flow::compute, modes);
  }
  if (name.name == "%reserved_smem_offset_1") return reserved_shared_address(decoder);
  if (name.name.find("cluster") != std::string_view::npos) {
    Decoder::refuse(
        compose("reads {}. That needs a cluster, and the simulator has none", name.name));
  }
  if (is_unsupported(name.name) || (*registers)[1].count(name.name) != 0) {
    Decoder::refuse(compose("reads {}, and the simulator has no such register", name.name));
  }
  return std::nullopt;
}

}  // namespace cudaload::sim::ptx::compile
