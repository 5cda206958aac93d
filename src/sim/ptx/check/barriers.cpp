// Threads may exit while the rest of their block waits at a barrier. What is wrong is to wait at
// another barrier than the rest, or to go round one and on into the code behind it.
#include <map>
#include <utility>

#include "sim/ptx/check/checks.hpp"
#include "sim/ptx/execute/block.hpp"
#include "sim/ptx/execute/words.hpp"

namespace cudaload::sim::ptx::check {
namespace {

class BarrierObserver final : public Observer {
 public:
  void block_begins(Block& block) override {
    writes_.resize(block.warps.size());
    for (auto& own : writes_) own.clear();
    skipped_.clear();
    firsts_ = {};
  }

  void arrives(const Meeting& meeting, unsigned barrier) override {
    Arrival& first = firsts_[barrier];
    const Instruction* compared = nullptr;
    for_lanes(meeting.lanes, [&](unsigned lane) {
      const Instruction* own = meeting.instructions[lane];
      if (own == std::exchange(compared, own)) return;
      if (first.instruction == nullptr) first = {own, meeting.warp.index * warp_size + lane};
      const bool is_for_all = static_cast<std::uint32_t>(meeting.input(lane, 1)) == 0;
      if (own != first.instruction && is_for_all &&
          (own->modes.detail & barrier_mode::aligned) != 0) {
        complain(meeting.warp, *own, lane, "waits at a barrier", first, "waits at another");
      }
    });
  }

  // Code that only exited threads ran before the barrier is noted, in case the others run it after.
  void barrier_opens(Block& block, unsigned barrier, Mask /*warps*/, bool whole) override {
    const Arrival first = std::exchange(firsts_[barrier], {});
    if (!whole) return;
    std::map<const Instruction*, Arrival> by_exited;
    for (const Warp& warp : block.warps) {
      for (const auto& [instruction, lanes] : writes_[warp.index]) {
        if ((lanes & ~warp.live) == 0) continue;
        by_exited.emplace(
            instruction,
            Arrival{first.instruction, warp.index * warp_size + first_of(lanes & ~warp.live)});
      }
    }
    for (const Warp& warp : block.warps) {
      for (const auto& [instruction, lanes] : writes_[warp.index]) {
        if ((lanes & warp.live) != 0) by_exited.erase(instruction);
      }
      writes_[warp.index].clear();
    }
    skipped_.merge(by_exited);
  }

  // Only the kernel's own code counts, since both sides of a barrier may call the same function.
  void accesses(Warp& warp, const Access& access) override {
    if (!access.writes() || access.shape.space == Space::local || warp.running().frame != 0) return;
    if (const auto found = skipped_.find(&access.instruction); found != skipped_.end()) {
      complain(warp, access.instruction, first_of(access.lanes), "runs code behind a barrier",
               found->second, "ran the same code without waiting at that barrier");
    }
    writes_[warp.index][&access.instruction] |= access.lanes;
  }

 private:
  struct Arrival {
    const Instruction* instruction = nullptr;  ///< The barrier.
    unsigned thread = 0;
  };

  static void complain(Warp& warp, const Instruction& instruction, unsigned lane, const char* what,
                       const Arrival& other, const char* others_deed) {
    const std::uint32_t barrier = warp.program.index_of(*other.instruction);
    if (!warp.block.grid.is_news(CUDALOAD_SIM_DIVERGENT_BARRIER, barrier, barrier)) return;
    report(warp, instruction, lane, CUDALOAD_SIM_DIVERGENT_BARRIER, what,
           compose("But {} {}, at {}.", name_of(warp.block.launch, warp.block.number, other.thread),
                   others_deed, place_of(warp.program, barrier)));
  }

  std::array<Arrival, barrier_count> firsts_{};
  /// By warp, the lanes that have run each writing instruction since the last barrier.
  std::vector<std::map<const Instruction*, Mask>> writes_;
  std::map<const Instruction*, Arrival> skipped_;
};

}  // namespace

std::unique_ptr<Check> check_barriers() {
  return std::make_unique<IndependentCheck<BarrierObserver>>();
}

}  // namespace cudaload::sim::ptx::check
