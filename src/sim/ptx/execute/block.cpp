#include "sim/ptx/execute/block.hpp"

#include <bitset>

#include "sim/ptx/execute/words.hpp"

namespace cudaload::sim::ptx::execute {
namespace {

// A kernel must not find zeros by luck.
constexpr char junk = '\xA5';

// Fewer take less time than waking the next thread does. The first blocks stand for all.
constexpr std::uint64_t least_steps_before_turn = 1000;

std::uint64_t reduce(std::uint32_t mode, unsigned votes, unsigned voters) {
  if ((mode & barrier_mode::counts) != 0) return votes;
  return to_bits((mode & barrier_mode::all) != 0 ? votes == voters : votes != 0);
}

}  // namespace

Block::Block(Grid& owner) : grid(owner), launch(owner.launch) {
  for (unsigned i = 0; std::uint64_t{i} * warp_size < volume(launch.block); ++i)
    warps.emplace_back(*this, i);
  for (Check* check : grid.checks) observers_.push_back(check->observe());
}

void Block::begin(std::uint64_t block_number) {
  number = block_number;
  id = coordinates(number, launch.grid);
  steps = slept = 0;
  has_turn = !grid.is_parallel;
  shared.assign(grid.shared_storage, junk);
  const Region& reserved = grid.shared_regions[reserved_shared_slot];
  std::fill_n(shared.data() + reserved.position, reserved.size, 0);
  barriers_ = {};
  live_warps_ = static_cast<Mask>(low_bits(static_cast<unsigned>(warps.size())));
  for (Warp& warp : warps) warp.begin();
  tell(&Observer::block_begins, *this);
}

bool Block::run() {
  for (bool has_yielded = false; live_warps_ != 0 && !has_yielded;) {
    bool has_run = false;
    for (Warp& warp : warps) {
      if (!warp.can_run()) continue;
      has_run = true;
      has_yielded = warp.run() || has_yielded;
      if (warp.live != 0) continue;
      live_warps_ &= ~only(warp.index);
      for (unsigned barrier = 0; barrier < barrier_count; ++barrier) {
        if (barriers_[barrier].arrived != 0) open_if_complete(barrier);
      }
    }
    if (!has_run) {
      throw Stop{CUDA_ERROR_LAUNCH_TIMEOUT, CUDALOAD_SIM_DEADLOCK,
                 compose("{} is deadlocked: {}.", name_of(*this), whereabouts(*this))};
    }
  }
  return live_warps_ == 0;
}

void Block::await_turn() {
  if (has_turn) return;
  const bool gains_nothing = number < launch.host_threads && steps < least_steps_before_turn;
  if (gains_nothing || !grid.turns.await(number)) throw NeedsOrder{};
  has_turn = true;
}

void Block::arrive(const Meeting& meeting) {
  Warp& warp = meeting.warp;
  const unsigned first = first_of(meeting.lanes);
  const Instruction& instruction = *meeting.instructions[first];
  const auto which = static_cast<std::uint32_t>(meeting.input(first, 0));
  const auto threads = static_cast<std::uint32_t>(meeting.input(first, 1));
  const auto refuse = [&](unsigned lane, std::string_view what) {
    stop(warp, *meeting.instructions[lane], lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
         CUDALOAD_SIM_DIVERGENT_BARRIER, what);
  };
  if (which >= barrier_count || threads % warp_size != 0) {
    refuse(first, compose("waits for {} threads at barrier {}, but there are {} barriers, and they "
                          "count whole warps",
                          threads, which, barrier_count));
  }
  Barrier& barrier = warp.block.barriers_[which];
  for_lanes(meeting.lanes, [&](unsigned lane) {
    if (static_cast<std::uint32_t>(meeting.input(lane, 0)) != which) {
      refuse(lane, compose("waits at another barrier than {}, where its warp is", which));
    }
    if (from_bits<bool>(meeting.input(lane, 2))) ++barrier.votes;
    ++barrier.voters;
  });
  barrier.threads = threads;
  barrier.arrived |= only(warp.index);
  if ((instruction.modes.detail & barrier_mode::passes) == 0) {
    barrier.waiting |= only(warp.index);
    warp.bar();
  }
  warp.block.tell(&Observer::arrives, meeting, which);
  warp.block.open_if_complete(which);
}

// As on a GPU, a barrier for the whole block does not wait for warps that have exited.
void Block::open_if_complete(unsigned barrier) {
  const Barrier own = barriers_[barrier];
  const bool has_all = (live_warps_ & ~own.arrived) == 0;
  const bool is_for_all = own.threads == 0 || own.threads == warps.size() * warp_size;
  if (is_for_all ? !has_all : std::bitset<32>(own.arrived).count() * warp_size < own.threads)
    return;
  barriers_[barrier] = {};
  for_lanes(own.waiting, [&](unsigned index) {
    const Meeting meeting = warps[index].barred();
    for_lanes(meeting.lanes, [&](unsigned lane) {
      meeting.put(lane, 0, reduce(meeting.instructions[lane]->modes.detail, own.votes, own.voters));
    });
    warps[index].resume();
  });
  tell(&Observer::barrier_opens, *this, barrier, own.waiting,
       is_for_all && own.waiting == own.arrived);
}

}  // namespace cudaload::sim::ptx::execute
