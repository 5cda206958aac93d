#include "sim/ptx/execute/warp.hpp"

#include <algorithm>
#include <utility>

#include "sim/ptx/execute/block.hpp"
#include "sim/ptx/execute/words.hpp"

namespace cudaload::sim::ptx::execute {
namespace {

using State = Path::State;

constexpr unsigned loops_in_a_turn = 1U << 14U;
constexpr unsigned polls_in_a_turn = 4;
constexpr std::size_t max_stack_registers = std::size_t{1} << 19U;

[[noreturn]] void overflow(const Warp& warp, const Instruction& instruction, unsigned lane) {
  stop(warp, instruction, lane, CUDA_ERROR_ILLEGAL_ADDRESS, CUDALOAD_SIM_OUT_OF_BOUNDS,
       compose("overflows its stack, which holds {} bytes and {} registers", max_stack_bytes,
               max_stack_registers));
}

bool match(const std::vector<Binding>& given, const std::vector<Binding>& wanted) {
  return std::equal(
      given.begin(), given.end(), wanted.begin(), wanted.end(),
      [](const Binding& a, const Binding& b) { return a.is_address == b.is_address; });
}

template <typename Container>
std::size_t hash_of(const Container& all) {
  const auto* bytes = reinterpret_cast<const char*>(all.data());
  return std::hash<std::string_view>{}({bytes, all.size() * sizeof *all.data()});
}

}  // namespace

Warp::Warp(Block& owner, unsigned number)
    : block(owner),
      program(owner.launch.program),
      index(number),
      constants_(program.constants.data()) {
  const Extent& size = block.launch.block;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const Extent id = coordinates(index * warp_size + lane, size);
    for (unsigned axis = 0; axis < 3; ++axis) thread_ids[axis][lane] = id[axis];
  }
}

// Nothing is left of the block before, so a result cannot depend on which thread ran that.
void Warp::begin() {
  const Function& kernel = program.functions[block.launch.kernel.function];
  const auto threads = static_cast<unsigned>(volume(block.launch.block)) - index * warp_size;
  live = static_cast<Mask>(low_bits(threads));
  is_watched = false;
  running_ = {};
  paths_.assign(1, {kernel.entry, 0, live});
  claim(program.code[kernel.entry], kernel.registers, 0);
  registers_.resize(kernel.registers);
  std::memset(registers_.data(), 0, registers_.size() * sizeof(Lanes));
  local.clear();
  local_stride = 0;
  set_stack_top(program.code[kernel.entry], 0, kernel.local_bytes);
  stack_tops.fill(kernel.local_bytes);
  copies.clear();
  committed_groups = {};
  loops_ = polls_ = 0;
  has_polled_ = has_polled_grid_ = false;
}

// The memory is kept for the next block, so only the most that the warp ever had counts.
void Warp::claim(const Instruction& instruction, std::size_t registers, std::size_t stride) {
  const std::size_t bytes = registers * sizeof(Lanes) + stride * warp_size;
  if (bytes <= claimed_ || block.grid.claim(bytes - std::exchange(claimed_, bytes))) return;
  stop(*this, instruction, first_of(live), CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
       CUDALOAD_SIM_NOT_MODELLED,
       compose("takes the registers and stacks of the running threads past the limit of {} bytes",
               block.launch.max_thread_memory));
}

bool Warp::run() {
  move_lanes(live, State::yielded, State::ready);
  while (choose()) {
    run_path();
    if (running_.lanes != 0) park(running_);
    running_.lanes = 0;
    hold_meetings();
  }
  return can_run();
}

bool Warp::can_run() const {
  return std::any_of(paths_.begin(), paths_.end(), [](const Path& path) {
    return path.state == State::ready || path.state == State::yielded;
  });
}

bool Warp::choose() {
  Path* best = nullptr;
  for (Path& path : paths_) {
    if (path.state != State::ready) continue;
    if (best == nullptr || path.frame > best->frame ||
        (path.frame == best->frame && path.next < best->next)) {
      best = &path;
    }
  }
  if (best == nullptr) return false;
  running_ = std::exchange(*best, paths_.back());
  paths_.pop_back();
  registers_in_use_ = &registers_[running_.frame];
  stop_at_ = UINT32_MAX;
  for (const Path& path : paths_) {
    if (path.state == State::ready && path.frame == running_.frame) {
      stop_at_ = std::min(stop_at_, path.next);
    }
  }
  return true;
}

void Warp::run_path() {
  const Instruction* const code = program.code.data();
  do {
    const Instruction& instruction = code[running_.next++];
    ++block.steps;
    if (is_watched) block.tell(&Observer::steps, *this, instruction, running_.lanes);
    const Mask lanes = guarded(instruction, running_.lanes);
    if (lanes != 0) instruction.run(*this, instruction, lanes);
  } while (running_.next < stop_at_);
}

void Warp::park(const Path& path) {
  for (Path& other : paths_) {
    if (other.next == path.next && other.frame == path.frame && other.state == path.state) {
      other.lanes |= path.lanes;
      return;
    }
  }
  paths_.push_back(path);
}

void Warp::divert(const Path& path) {
  running_.lanes &= ~path.lanes;
  park(path);
  stop_at_ = 0;
}

void Warp::move_lanes(Mask lanes, State from, State to) {
  for (std::size_t i = paths_.size(); i-- > 0;) {
    Path moved = paths_[i];
    moved.lanes &= lanes;
    if (moved.state != from || moved.lanes == 0) continue;
    paths_[i].lanes &= ~lanes;
    if (paths_[i].lanes == 0) paths_.erase(paths_.begin() + static_cast<std::ptrdiff_t>(i));
    moved.state = to;
    park(moved);
  }
}

bool Warp::has_looped_enough() {
  return ++loops_ == loops_in_a_turn || block.steps > block.last_step;
}

void Warp::jump(Mask lanes, std::uint32_t target) {
  if (target < running_.next) {
    if (std::exchange(has_polled_, false)) ++polls_;
    if (has_looped_enough() || polls_ == polls_in_a_turn) {
      if (std::exchange(has_polled_grid_, false)) block.has_waited = true;
      loops_ = polls_ = 0;
      return divert({target, running_.frame, lanes, State::yielded});
    }
  }
  if (lanes != running_.lanes) return divert({target, running_.frame, lanes});
  running_.next = target;
}

void Warp::note_progress() {
  block.has_progressed = true;
  has_polled_ = false;
  polls_ = 0;
}

void Warp::set_stack_top(const Instruction& instruction, unsigned lane, std::uint64_t top) {
  if (top > max_stack_bytes) overflow(*this, instruction, lane);
  if (top > local_stride) {
    const std::size_t stride = round_up(std::max<std::size_t>(top, 2 * local_stride), 16);
    claim(instruction, registers_.size(), stride);
    local.resize(stride * warp_size);
    for (std::size_t each = warp_size; each-- > 1;) {
      std::memmove(&local[each * stride], &local[each * local_stride], local_stride);
    }
    local_stride = stride;
  }
  stack_tops[lane] = top;
}

void Warp::call(const Instruction& instruction, Mask lanes, const Function& callee) {
  const CallSite& site = program.calls[instruction.target];
  if (!match(site.arguments, callee.parameters) || !match(site.results, callee.results)) {
    stop(*this, instruction, first_of(lanes), CUDA_ERROR_ILLEGAL_INSTRUCTION,
         CUDALOAD_SIM_KERNEL_FAILED,
         compose("calls {} with parameters that it does not take", quoted(callee.name)));
  }
  const std::uint32_t frame = running_.frame + program.functions[site.caller].registers;
  const std::size_t end = std::size_t{frame} + callee.registers;
  if (end > max_stack_registers) overflow(*this, instruction, first_of(lanes));
  if (end > registers_.size()) {
    claim(instruction, end, local_stride);
    registers_.resize(end);
  }
  registers_in_use_ = &registers_[running_.frame];

  const auto pass = [&](const Binding& from, const Binding& to) {
    const Lanes& value = read(from.operand);
    Lanes& own = write_in(frame, to.operand);
    for_lanes_fast(lanes, [&](unsigned lane) { own[lane] = value[lane] + from.offset; });
  };
  for (std::size_t i = 0; i < site.arguments.size(); ++i)
    pass(site.arguments[i], callee.parameters[i]);
  for (std::size_t i = 0; i < site.results.size(); ++i) pass(site.results[i], callee.results[i]);
  for_lanes(lanes, [&](unsigned lane) {
    const std::size_t locals = round_up(stack_tops[lane], callee.local_alignment);
    write_in(frame, reserved::caller)[lane] = std::uint64_t{running_.frame} << 32U | running_.next;
    write_in(frame, reserved::locals)[lane] = locals;
    write_in(frame, reserved::stack_top)[lane] = stack_tops[lane];
    set_stack_top(instruction, lane, locals + callee.local_bytes);
  });
  // Recursion can run for long without a loop.
  const bool yields = has_looped_enough();
  if (yields) loops_ = 0;
  divert({callee.entry, frame, lanes, yields ? State::yielded : State::ready});
}

void Warp::leave(Mask lanes, const Function& function) {
  const Lanes& callers = read(reserved::caller);
  for_lanes(lanes, [&](unsigned lane) { stack_tops[lane] = read(reserved::stack_top)[lane]; });
  while (lanes != 0) {
    const std::uint64_t caller = callers[first_of(lanes)];
    const Path back{static_cast<std::uint32_t>(caller), static_cast<std::uint32_t>(caller >> 32U),
                    lanes_where(lanes, [&](unsigned lane) { return callers[lane] == caller; })};
    const CallSite& site = program.calls[program.code[back.next - 1].target];
    for (std::size_t i = 0; i < site.results.size(); ++i) {
      if (site.results[i].is_address) continue;
      const Lanes& value = read(function.results[i].operand);
      Lanes& own = write_in(back.frame, site.results[i].operand);
      for_lanes(back.lanes, [&](unsigned lane) { own[lane] = value[lane]; });
    }
    divert(back);
    lanes &= ~back.lanes;
  }
}

void Warp::exit(Mask lanes) {
  live &= ~lanes;
  running_.lanes &= ~lanes;
  stop_at_ = 0;
  block.has_progressed = true;
}

void Warp::meet(Mask lanes, Collective collective) {
  divert({running_.next, running_.frame, lanes, State::meeting, collective});
}

Meeting Warp::gather(State state) {
  Meeting meeting(*this);
  for (const Path& path : paths_) {
    if (path.state != state) continue;
    meeting.lanes |= path.lanes;
    for_lanes_fast(path.lanes, [&](unsigned lane) {
      meeting.instructions[lane] = &program.code[path.next - 1];
      meeting.frames[lane] = path.frame;
    });
  }
  return meeting;
}

void Warp::hold_meetings() {
  const auto waits = [](const Path& path) { return path.state == State::meeting; };
  if (std::none_of(paths_.begin(), paths_.end(), waits)) return;
  Meeting meeting = gather(State::meeting);
  std::array<Mask, warp_size> members{};
  std::array<Collective, warp_size> collectives{};
  for (const Path& path : paths_) {
    if (!waits(path)) continue;
    const Instruction& instruction = program.code[path.next - 1];
    const Lanes& named = read_in(path.frame, instruction.in[instruction.in_count - 1]);
    for_lanes_fast(path.lanes, [&](unsigned lane) {
      members[lane] = static_cast<Mask>(named[lane]);
      collectives[lane] = path.collective;
    });
  }
  for (Mask open = meeting.lanes; open != 0; open &= ~meeting.lanes) {
    const unsigned first = first_of(open);
    meeting.lanes = lanes_where(open, [&](unsigned lane) {
      return members[lane] == members[first] && collectives[lane] == collectives[first];
    });
    if (const Mask strangers = meeting.lanes & ~members[first]; strangers != 0) {
      const unsigned lane = first_of(strangers);
      stop(*this, *meeting.instructions[lane], lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
           CUDALOAD_SIM_DIVERGENT_BARRIER,
           compose("is lane {}, but leaves itself out of the mask {:#010x}", lane, members[first]));
    }
    if ((members[first] & live) != meeting.lanes) continue;
    move_lanes(meeting.lanes, State::meeting, State::ready);
    collectives[first](meeting);
  }
}

void Warp::bar() { move_lanes(live, State::ready, State::barred); }
Meeting Warp::barred() { return gather(State::barred); }
void Warp::resume() { move_lanes(live, State::barred, State::ready); }

std::size_t Warp::fingerprint() const {
  std::size_t hash = hash_of(registers_) * 31 + hash_of(local);
  for (const Path& path : paths_) hash += (std::size_t{path.next} * 31 + path.frame) * path.lanes;
  return hash;
}

}  // namespace cudaload::sim::ptx::execute
