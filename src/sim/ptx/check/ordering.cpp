#include "sim/ptx/check/ordering.hpp"

namespace cudaload::sim::ptx::check {
namespace {

constexpr unsigned lane_bits = 5;

}  // namespace

Numbering::Numbering(const Launch& launch)
    : block_shift(std::max(bit_width(volume(launch.block) - 1), lane_bits)),
      bits(block_shift + bit_width(volume(launch.grid) - 1)) {}

void Ordering::begin(const Block& block) {
  block_ = block.number;
  time_ = 1;
  is_stamped_ = false;
  barrier_time_ = seen_barrier_ = 0;
  common_ = seen_reads_ = past_reads_ = {};
  fenced_ = {};
  warps_.assign(block.warps.size(), {});
  threads_.clear();
  for (auto& each : arrivals_) each.clear();
}

// Returns a time after all accesses so far.
std::uint64_t Ordering::tick() {
  if (std::exchange(is_stamped_, false) && time_ < last_time_) ++time_;
  return time_;
}

Ordering::Thread& Ordering::state_of(unsigned thread) {
  threads_.resize(warps_.size() * warp_size);
  return threads_[thread];
}

Clock Ordering::clock_for(unsigned thread, unsigned low_bits, std::uint64_t time) const {
  return {number_of(thread) >> low_bits, numbering_.bits - low_bits, time};
}

bool Ordering::precedes(std::uint64_t number, std::uint64_t time, unsigned thread) const {
  const bool is_in_block = number >> numbering_.block_shift == block_;
  if (number == number_of(thread) || (is_in_block && time < barrier_time_)) return true;
  if (time == last_time_ && (is_in_block || has_clocks(thread) || knows_of_reads())) return true;
  if (number >> lane_bits == number_of(thread) >> lane_bits) {
    const WarpTimes& warp = warps_[thread / warp_size];
    if (time < warp.time) return true;
    if (!warp.met.empty() && time < warp.met[thread % warp_size][number % warp_size]) return true;
  }
  return time < common_.time_of(number, numbering_.bits) ||
         (!threads_.empty() && time < threads_[thread].known.time_of(number, numbering_.bits));
}

bool Ordering::has_clocks(unsigned thread) const {
  return !common_.is_empty() || (!threads_.empty() && !threads_[thread].known.is_empty());
}

bool Ordering::has_acquired_nothing(unsigned thread) const {
  return time_ != last_time_ && !has_clocks(thread);
}

// Threads have met, so a fence of one now serves the others.
void Ordering::share(ByScope<Fenced>& fenced, unsigned thread, unsigned low_bits,
                     const Clock& known) const {
  for (Fenced& each : fenced) {
    if (each.time == 0) continue;
    each.clock.join(clock_for(thread, low_bits, std::exchange(each.time, 0)));
    each.clock.join(known);
  }
}

// The same for some warps at a barrier, of which `warps` go on.
void Ordering::share_at(unsigned barrier, Mask warps, const Clock& known) {
  for (std::size_t scope = 0; scope < fenced_.size(); ++scope) {
    Clock fenced;
    std::uint64_t latest = 0;
    for (const auto& [warp, time] : arrivals_[barrier]) {
      latest = std::max(latest, warps_[warp].fenced[scope].time);
      fenced.join(warps_[warp].fenced[scope].clock);
    }
    if (latest != 0) fenced.join(known);
    for (const auto& [warp, time] : arrivals_[barrier])
      fenced.join(clock_for(warp * warp_size, lane_bits, std::min(time, latest)));
    for_lanes(warps, [&](unsigned warp) { warps_[warp].fenced[scope].clock.join(fenced); });
    for (const auto& [warp, time] : arrivals_[barrier]) {
      Fenced& own = warps_[warp].fenced[scope];
      if (own.time == 0 || own.time > time) continue;  // A later fence waits for a later barrier.
      own.time = 0;
      own.clock.join(fenced);
    }
  }
}

void Ordering::synchronize(const Warp& warp, Mask lanes) {
  WarpTimes& own = warps_[warp.index];
  if (lanes == warp.live) {
    own.time = tick();
    own.met.clear();
  } else {
    own.met.resize(warp_size);
    Lanes latest{};
    for_lanes(lanes, [&](unsigned lane) {
      for (unsigned other = 0; other < warp_size; ++other)
        latest[other] = std::max(latest[other], own.met[lane][other]);
    });
    tick();
    for_lanes(lanes, [&](unsigned lane) { latest[lane] = time_; });
    for_lanes(lanes, [&](unsigned lane) { own.met[lane] = latest; });
  }
  if (threads_.empty()) return;
  Thread* const threads = &threads_[std::size_t{warp.index} * warp_size];
  Clock known;
  for_lanes(lanes, [&](unsigned lane) { known.join(threads[lane].known); });
  for_lanes(lanes, [&](unsigned lane) { threads[lane].known = known; });
  share(own.fenced, warp.index * warp_size, lane_bits, known);
}

// A warp that waits does nothing more before the barrier opens, so that time serves for it.
void Ordering::arrive(unsigned warp, unsigned barrier, bool waits) {
  arrivals_[barrier].emplace_back(warp, waits ? UINT64_MAX : tick());
}

void Ordering::open(unsigned barrier, Mask warps, bool whole) {
  if (whole) {
    barrier_time_ = tick();
    for (Thread& thread : threads_) common_.join(std::exchange(thread.known, {}));
    for (WarpTimes& warp : warps_) warp.met.clear();
    share(fenced_, 0, numbering_.block_shift, common_);
    past_reads_ = seen_reads_;
  } else {
    Clock known;
    for (const auto& [warp, time] : arrivals_[barrier]) {
      for (unsigned lane = 0; lane < warp_size; ++lane)
        known.join(state_of(warp * warp_size + lane).known);
    }
    share_at(barrier, warps, known);
    for (const auto& [warp, time] : arrivals_[barrier])
      known.join(clock_for(warp * warp_size, lane_bits, std::min(time, tick())));
    for_lanes(warps, [&](unsigned warp) {
      for (unsigned lane = 0; lane < warp_size; ++lane)
        state_of(warp * warp_size + lane).known = known;
    });
  }
  arrivals_[barrier].clear();
}

void Ordering::fence(unsigned warp, Mask lanes, Scope scope) {
  const auto which = static_cast<std::size_t>(scope);
  fenced_[which].time = warps_[warp].fenced[which].time = tick();
  for_lanes(lanes, [&](unsigned lane) {
    Thread& thread = state_of(warp * warp_size + lane);
    thread.fences[which] = Fence{time_, barrier_time_, warps_[warp].time, thread.known, common_};
  });
}

Clock Ordering::clock_of(const Fence& fence, unsigned thread) const {
  Clock clock = clock_for(thread, 0, fence.time);
  clock.join(clock_for(thread, lane_bits, fence.warp_time));
  clock.join(clock_for(thread, numbering_.block_shift, fence.barrier_time));
  const std::vector<Lanes>& met = warps_[thread / warp_size].met;
  for (unsigned lane = 0; lane < met.size(); ++lane) {
    clock.join(clock_for(thread / warp_size * warp_size + lane, 0,
                         std::min(met[thread % warp_size][lane], fence.time)));
  }
  clock.join(fence.known);
  clock.join(fence.common);
  return clock;
}

Clock Ordering::released(unsigned thread, Scope scope) {
  Clock clock;
  for (std::size_t which = 0; which <= static_cast<std::size_t>(scope); ++which) {
    clock.join(fenced_[which].clock);
    clock.join(warps_[thread / warp_size].fenced[which].clock);
    if (threads_.empty()) continue;
    if (std::optional<Fence>& fence = threads_[thread].fences[which]) {
      if (!fence->released) fence->released = clock_of(*fence, thread);
      clock.join(*fence->released);
    }
  }
  return clock;
}

const Clock& Ordering::released_reads() {
  if (std::exchange(seen_barrier_, barrier_time_) != barrier_time_)
    seen_reads_.join(clock_for(0, numbering_.block_shift, barrier_time_));
  return seen_reads_;
}

// Threads that wait for one flag mostly know the same, and read the same.
void Ordering::acquire(unsigned thread, const Release& release, Scope scope) {
  seen_reads_.join(release.reads);
  if (release.accesses.is_empty()) return;
  Clock& known = state_of(thread).known;
  Acquisition& last = acquisitions_[static_cast<std::size_t>(scope)];
  if (!known.is_copy_of(last.before) || !release.accesses.is_copy_of(last.read)) {
    last = {known, release.accesses, known};
    last.after.join(last.read);
  }
  known = last.after;
}

}  // namespace cudaload::sim::ptx::check
