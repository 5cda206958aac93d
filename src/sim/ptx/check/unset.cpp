// Correct code often reads memory that nothing has set, and then throws the value away. So such a
// value is followed through registers and memory, and is reported once it decides something.
#include "sim/ptx/check/checks.hpp"
#include "sim/ptx/execute/block.hpp"
#include "sim/ptx/execute/words.hpp"

namespace cudaload::sim::ptx::check {
namespace {

/// What a byte of shared or local memory holds. A plain copy of unset device memory, or of a
/// structure's padding, may go to device memory. No other unset value may.
enum class Held : std::uint8_t { set, copy, unset };

/// The read that an unset value came from.
struct Origin {
  std::uint32_t instruction = 0;
  Space space = Space::global;
  const Region* region = nullptr;
  std::uint64_t offset = 0;  ///< For the first lane that read one.
};

/// The lanes of a register that are unset, and those of them that are more than a plain copy.
struct Marks {
  Mask unset = 0;
  Mask used = 0;
  Origin origin{};

  void add(const Marks& other, Mask lanes) {
    if ((other.unset & lanes) == 0) return;
    if (unset == 0) origin = other.origin;
    unset |= other.unset & lanes;
    used |= other.used & lanes;
  }

  void assign(const Marks& other, Mask lanes) {
    unset &= ~lanes;
    used &= ~lanes;
    add(other, lanes);
  }

  [[nodiscard]] Held held(unsigned lane) const {
    return has(used, lane) ? Held::unset : has(unset, lane) ? Held::copy : Held::set;
  }
};

/// A register that is past the end of `registers` is set, as is local memory past its end.
struct WarpMarks {
  std::vector<Marks> registers;
  std::array<std::vector<Held>, warp_size> local;
  Origin local_origin;
  Marks offered;  ///< To a shuffle.

  Marks& at(std::size_t index) {
    if (index >= registers.size()) registers.resize(index + 1);
    return registers[index];
  }
};

class UnsetObserver final : public Observer {
 public:
  void block_begins(Block& block) override {
    shared_.assign(block.shared.size(), Held::unset);
    const Region& reserved = block.grid.shared_regions[reserved_shared_slot];
    std::fill_n(shared_.data() + reserved.position, reserved.size, Held::set);
    warps_.resize(block.warps.size());
    for_lanes(std::exchange(watched_, 0), [&](unsigned warp) { warps_[warp] = {}; });
  }

  void steps(Warp& warp, const Instruction& step, Mask lanes) override {
    const Marks guard = step.is_guarded ? marks_of(warp, step.guard) : Marks{};
    const bool acts =
        step.flow == Flow::effect || step.flow == Flow::call || step.flow == Flow::memory;
    if (acts && step.is_guarded) decide(warp, step, step.guard, lanes, "a branch");
    const Mask running = warp.guarded(step, lanes);
    if (step.flow == Flow::memory) return decide(warp, step, step.in[0], running, "an address");
    Marks result;
    if (acts) {
      for (unsigned i = 0; i < step.in_count; ++i)
        decide(warp, step, step.in[i], running, "what it does");
      if (step.flow == Flow::call) forget_callee(warp, step, running);
    } else if (step.flow == Flow::exchange) {
      warps_[warp.index].offered.assign(marks_of(warp, step.in[0]), running);
    } else if (step.flow != Flow::summary) {
      result = result_of(warp, step, running);
    }
    for (unsigned i = 0; i < step.out_count; ++i) {
      Marks& own = marks_for(warp, step.out[i]);
      own.assign(result, running);
      if (!acts) own.add({guard.unset, guard.unset, guard.origin}, lanes);
    }
  }

  // A value that is made of several lanes' is more than a copy.
  void receives(const Meeting& meeting, Mask lanes, Mask from_lanes) override {
    WarpMarks& own = warps_[meeting.warp.index];
    const bool is_copy = from_lanes == only(first_of(from_lanes));
    const Mask unset = (own.offered.unset & from_lanes) != 0 ? lanes : 0;
    const Marks moved{unset, is_copy && (own.offered.used & from_lanes) == 0 ? 0 : unset,
                      own.offered.origin};
    for_lanes(lanes, [&](unsigned lane) {
      own.at(meeting.frames[lane] + meeting.instructions[lane]->out[0].index)
          .assign(moved, only(lane));
    });
  }

  void accesses(Warp& warp, const Access& access) override {
    const bool may_find_unset =
        access.shape.space == Space::shared || warp.is_watched || access.region->set != nullptr;
    if (!may_find_unset) return;
    if (access.kind == Access::Kind::load) return load(warp, access);
    if (access.kind == Access::Kind::announcement) {
      return access.for_runs([&](std::uint64_t offset, std::size_t bytes) {
        mark(access, offset, bytes, Held::unset);
      });
    }
    if (access.kind != Access::Kind::store) {
      for (unsigned i = 0; i < access.shape.count; ++i) update(warp, access, i);
      return;
    }
    std::array<Marks, 4> values{};
    Mask unset = 0;
    for (unsigned i = 0; i < access.shape.count && warp.is_watched && access.registers != nullptr;
         ++i) {
      values[i].add(marks_of(warp, access.registers[i]), access.lanes);
      unset |= values[i].unset;
    }
    if (access.shape.space == Space::local) {
      for_lanes(access.lanes, [&](unsigned lane) {
        hold(warp, access, lane, 0, access.shape.bytes(), Held::set);
      });
    } else {
      access.for_runs(
          [&](std::uint64_t offset, std::size_t bytes) { mark(access, offset, bytes, Held::set); });
    }
    for (unsigned i = 0; unset != 0 && i < access.shape.count; ++i)
      store(warp, access, i, values[i]);
  }

 private:
  [[nodiscard]] Marks marks_of(const Warp& warp, Operand operand) const {
    const std::vector<Marks>& registers = warps_[warp.index].registers;
    const std::size_t index = std::size_t{warp.running().frame} + operand.index;
    return index < registers.size() ? registers[index] : Marks{};
  }

  Marks& marks_for(const Warp& warp, Operand operand) {
    return warps_[warp.index].at(std::size_t{warp.running().frame} + operand.index);
  }

  [[nodiscard]] Marks result_of(const Warp& warp, const Instruction& step, Mask lanes) const {
    const auto input = [&](unsigned i) { return marks_of(warp, step.in[i]); };
    Marks result;
    for (unsigned i = 0; i < step.in_count; ++i) result.add(input(i), lanes);
    if (result.unset == 0 || step.flow == Flow::copy) return result;
    if (step.flow == Flow::pack) {
      result.unset &= input(0).unset & input(1).unset;
      result.used &= result.unset;
      return result;
    }
    if (step.flow == Flow::select) {
      const Mask firsts = true_lanes(warp.read(step.in[2]));
      Marks chosen{input(2).unset, input(2).unset, input(2).origin};
      chosen.add(input(0), lanes & firsts);
      chosen.add(input(1), lanes & ~firsts);
      return chosen;
    }
    for (unsigned i = 0; i < 2 && (step.flow == Flow::both || step.flow == Flow::either); ++i) {
      const Lanes& values = warp.read(step.in[i]);
      result.unset &= ~lanes_where(result.unset & ~input(i).unset, [&](unsigned lane) {
        return ((values[lane] & low_bits(step.modes.detail)) != 0) == (step.flow == Flow::either);
      });
    }
    result.used = result.unset;
    return result;
  }

  // What an earlier call left in the same registers and on the stack is not the new one's.
  void forget_callee(const Warp& warp, const Instruction& step, Mask lanes) {
    WarpMarks& own = warps_[warp.index];
    const Function& caller = warp.program.functions[warp.program.calls[step.target].caller];
    for (std::size_t i = warp.running().frame + caller.registers; i < own.registers.size(); ++i)
      own.registers[i].assign({}, lanes);
    for_lanes(lanes, [&](unsigned lane) {
      own.local[lane].resize(std::min<std::size_t>(own.local[lane].size(), warp.stack_tops[lane]));
    });
  }

  void decide(Warp& warp, const Instruction& step, Operand operand, Mask lanes, const char* what) {
    const Marks marks = marks_of(warp, operand);
    if ((marks.unset & lanes) == 0) return;
    complain(warp, step, first_of(marks.unset & lanes), marks.origin,
             compose("lets an unset value decide {}", what));
    marks_for(warp, operand).assign({}, lanes);
  }

  static void complain(Warp& warp, const Instruction& step, unsigned lane, const Origin& origin,
                       std::string_view what) {
    if (!warp.block.grid.is_news(CUDALOAD_SIM_UNSET_VALUE, origin.instruction, origin.instruction))
      return;
    report(warp, step, lane, CUDALOAD_SIM_UNSET_VALUE, what,
           compose("Its warp read that from {}, at {}.",
                   spot_in(warp.block.launch, origin.space, *origin.region,
                           from_bits<std::int64_t>(origin.offset)),
                   place_of(warp.program, origin.instruction)));
  }

  // An element is unset only if all its bytes are.
  [[nodiscard]] Held held_in(const Warp& warp, const Access& access, unsigned lane,
                             unsigned element) const {
    const unsigned bytes = access.shape.element;
    const std::uint64_t offset = access.offsets[lane] + std::uint64_t{element} * bytes;
    if (access.shape.space == Space::shared) {
      const Held* first = &shared_[access.region->position + offset];
      return *first == Held::set ? Held::set : *std::min_element(first, first + bytes);
    }
    if (access.shape.space == Space::local) {
      const std::vector<Held>& local = warps_[warp.index].local[lane];
      return offset + bytes > local.size()
                 ? Held::set
                 : *std::min_element(&local[offset], &local[offset] + bytes);
    }
    return access.region->set == nullptr || access.region->set->any(offset, bytes) ? Held::set
                                                                                   : Held::copy;
  }

  // The lanes that seem to read a structure's padding. That follows a set byte within a unit of the
  // structure's alignment, which shows in how far apart the lanes' addresses are.
  [[nodiscard]] Mask padding_in(const Access& access, unsigned element, Mask lanes) const {
    std::uint64_t distances = 8;
    for_lanes(access.lanes, [&](unsigned lane) {
      distances |= access.offsets[lane] - access.offsets[first_of(access.lanes)];
    });
    const std::uint64_t unit = distances & (0 - distances);
    return lanes_where(lanes, [&](unsigned lane) {
      const std::uint64_t offset =
          access.offsets[lane] + std::uint64_t{element} * access.shape.element;
      return shared_[access.region->position + offset / unit * unit] == Held::set;
    });
  }

  [[nodiscard]] Marks find(const Warp& warp, const Access& access, unsigned element) const {
    Marks found;
    for_lanes(access.lanes, [&](unsigned lane) {
      const Held held = held_in(warp, access, lane, element);
      if (held != Held::set) found.unset |= only(lane);
      if (held == Held::unset) found.used |= only(lane);
    });
    if (found.unset == 0) return found;
    if (access.shape.space == Space::shared) found.used &= ~padding_in(access, element, found.used);
    found.origin = {
        warp.program.index_of(access.instruction), access.shape.space, access.region,
        access.offsets[first_of(found.unset)] + std::uint64_t{element} * access.shape.element};
    if (access.shape.space == Space::local) found.origin = warps_[warp.index].local_origin;
    return found;
  }

  // A quick look that is enough for nearly all reads.
  [[nodiscard]] bool is_surely_set(const Access& access) const {
    bool is_set = true;
    if (access.shape.space == Space::shared) {
      const Held* first = &shared_[access.region->position];
      for (unsigned i = 0; i < access.shape.count; ++i, first += access.shape.element) {
        unsigned states = 0;
        for_lanes_fast(access.lanes, [&](unsigned lane) {
          states |= static_cast<unsigned>(first[access.offsets[lane]]);
        });
        is_set &= states == 0;
      }
    } else if (const SetBytes* set = access.region->set) {
      access.for_runs(
          [&](std::uint64_t offset, std::size_t bytes) { is_set &= set->all(offset, bytes); });
    }
    return is_set && access.shape.space != Space::local;
  }

  void give(Warp& warp, Operand to, const Marks& marks, Mask lanes) {
    if (marks.unset != 0) {
      warp.is_watched = true;
      watched_ |= only(warp.index);
    }
    if (warp.is_watched) marks_for(warp, to).assign(marks, lanes);
  }

  void load(Warp& warp, const Access& access) {
    if (access.registers == nullptr) return;
    const bool is_set = is_surely_set(access);
    for (unsigned i = 0; i < access.shape.count; ++i)
      give(warp, access.registers[i], is_set ? Marks{} : find(warp, access, i), access.lanes);
  }

  void mark(const Access& access, std::uint64_t offset, std::size_t bytes, Held held) {
    if (access.shape.space == Space::shared) {
      std::fill_n(&shared_[access.region->position + offset], bytes, held);
    } else if (access.region->set != nullptr) {
      access.region->set->mark(offset, bytes, held == Held::set);
    }
  }

  void hold(const Warp& warp, const Access& access, unsigned lane, unsigned start, unsigned bytes,
            Held held) {
    const std::uint64_t offset = access.offsets[lane] + start;
    if (access.shape.space != Space::local) return mark(access, offset, bytes, held);
    std::vector<Held>& local = warps_[warp.index].local[lane];
    if (offset + bytes > local.size()) local.resize(offset + bytes);
    std::fill_n(&local[offset], bytes, held);
  }

  void store(Warp& warp, const Access& access, unsigned element, const Marks& value) {
    const bool is_global = access.shape.space == Space::global;
    if (is_global && value.used != 0)
      complain(warp, access.instruction, first_of(value.used), value.origin,
               "stores an unset value");
    if (access.shape.space == Space::local && value.unset != 0)
      warps_[warp.index].local_origin = value.origin;
    for_lanes(is_global ? value.unset & ~value.used : value.unset, [&](unsigned lane) {
      hold(warp, access, lane, element * access.shape.element, access.shape.element,
           value.held(lane));
    });
  }

  void update(Warp& warp, const Access& access, unsigned element) {
    Marks found = is_surely_set(access) ? Marks{} : find(warp, access, element);
    Marks result = access.kind == Access::Kind::swap ? Marks{} : found;
    result.add(marks_of(warp, access.instruction.in[1 + element]), access.lanes);
    result.used = result.unset;
    for_lanes(found.unset, [&](unsigned lane) {
      hold(warp, access, lane, element * access.shape.element, access.shape.element, Held::set);
    });
    store(warp, access, element, result);
    // That finding is enough.
    if (access.shape.space == Space::global && result.unset != 0) found = {};
    give(warp, access.registers[element], found, access.lanes);
  }

  std::vector<Held> shared_;
  std::vector<WarpMarks> warps_;
  Mask watched_ = 0;  ///< By warp.
};

}  // namespace

std::unique_ptr<Check> check_unset_values() {
  return std::make_unique<IndependentCheck<UnsetObserver>>();
}

}  // namespace cudaload::sim::ptx::check
