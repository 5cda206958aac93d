// A warp: its registers and stacks, and which of its lanes run next.
#pragma once

#include "sim/ptx/execute/observer.hpp"

namespace cudaload::sim::ptx::execute {

/// Lanes that have waited for each other. Since Volta they need not be at the same instruction.
class Meeting {
 public:
  explicit Meeting(Warp& own) : warp(own) {}

  [[nodiscard]] std::uint64_t input(unsigned lane, unsigned which) const;
  void put(unsigned lane, unsigned which, std::uint64_t value) const;

  Warp& warp;
  Mask lanes = 0;
  std::array<const Instruction*, warp_size> instructions{};
  std::array<std::uint32_t, warp_size> frames{};
};

/// What lanes do once all have come. The last input of their instruction says which those are.
using Collective = void (*)(const Meeting&);

/// Lanes that are at the same instruction with the same frame.
struct Path {
  enum class State : std::uint8_t {
    ready,
    yielded,  ///< It has looped for long enough, and lets the others have their turn.
    meeting,  ///< It waits for other lanes.
    barred    ///< It waits for other warps.
  };

  std::uint32_t next = 0;   ///< The instruction to run.
  std::uint32_t frame = 0;  ///< The first register of the function.
  Mask lanes = 0;
  State state = State::ready;
  Collective collective = nullptr;
};

/// Of the paths that are ready, the one in the deepest call runs, and of those the one earliest in
/// the code. That makes lanes join again after they part. Each lane has its own column of the
/// registers, so lanes in different functions do not disturb each other.
class Warp {
 public:
  Warp(Block& owner, unsigned number);

  /// Puts all its threads at the start of the kernel.
  void begin();

  /// Runs until each lane has exited, yielded or begun to wait. True if any has yielded.
  bool run();

  [[nodiscard]] const Lanes& read(Operand operand) const {
    return read(operand, registers_in_use_);
  }
  [[nodiscard]] Lanes& write(Operand operand) { return registers_in_use_[operand.index]; }
  [[nodiscard]] const Lanes& read_in(std::uint32_t frame, Operand operand) const {
    return read(operand, &registers_[frame]);
  }
  [[nodiscard]] Lanes& write_in(std::uint32_t frame, Operand operand) {
    return registers_[frame + operand.index];
  }

  /// The lanes for which the instruction's guard holds.
  [[nodiscard]] Mask guarded(const Instruction& instruction, Mask lanes) const {
    if (!instruction.is_guarded) return lanes;
    const Mask passed = true_lanes(read(instruction.guard));
    return lanes & (instruction.guard_negated ? ~passed : passed);
  }

  void jump(Mask lanes, std::uint32_t target);
  void call(const Instruction& instruction, Mask lanes, const Function& callee);
  void leave(Mask lanes, const Function& function);
  void exit(Mask lanes);
  void meet(Mask lanes, Collective collective);

  /// For a collective: makes all live lanes wait on, until `resume`.
  void bar();
  [[nodiscard]] Meeting barred();
  void resume();

  /// Makes the lane's local memory that long. Past the limit, the kernel stops.
  void set_stack_top(const Instruction& instruction, unsigned lane, std::uint64_t top);

  /// A thread has looked at memory that another may change. A loop of that soon yields.
  void note_poll(Space space) {
    has_polled_ = true;
    if (space == Space::global) has_polled_grid_ = true;
  }
  /// A thread has changed memory that others can see.
  void note_progress();

  [[nodiscard]] const Path& running() const { return running_; }
  [[nodiscard]] const std::vector<Path>& paths() const { return paths_; }
  [[nodiscard]] bool can_run() const;

  /// A hash of all that decides what the warp does next, apart from memory that others can see.
  [[nodiscard]] std::size_t fingerprint() const;

  /// A copy that `cp.async` has begun.
  struct PendingCopy {
    const Instruction* instruction;
    Mask lanes;
    Lanes to;
    Lanes from;
    std::array<std::uint8_t, warp_size> source_bytes;
    std::array<std::uint32_t, warp_size> groups;
  };

  Block& block;
  const Program& program;
  const unsigned index;
  Mask live = 0;
  bool is_watched = false;
  std::array<Lanes, 3> thread_ids{};
  std::vector<char> local;  ///< Each lane's stack in turn.
  std::size_t local_stride = 0;
  Lanes stack_tops{};
  std::vector<PendingCopy> copies;
  std::array<std::uint32_t, warp_size> committed_groups{};

 private:
  [[nodiscard]] const Lanes& read(Operand operand, const Lanes* frame) const {
    return (operand.is_constant() ? constants_ : frame)[operand.index & ~Operand::constant_flag];
  }

  void claim(const Instruction& instruction, std::size_t registers, std::size_t stride);
  void park(const Path& path);
  void divert(const Path& path);
  bool has_looped_enough();
  bool choose();
  void run_path();
  void hold_meetings();
  [[nodiscard]] Meeting gather(Path::State state);
  void move_lanes(Mask lanes, Path::State from, Path::State to);

  const Lanes* constants_;
  std::vector<Lanes> registers_;
  Lanes* registers_in_use_ = nullptr;
  Path running_;
  std::uint32_t stop_at_ = 0;  ///< Where another path waits for the running one.
  std::vector<Path> paths_;    ///< All but the running one.
  unsigned loops_ = 0;
  unsigned polls_ = 0;
  bool has_polled_ = false;       ///< In this pass through a loop, and to no effect.
  bool has_polled_grid_ = false;  ///< In this turn, and where another block could answer.
  std::size_t claimed_ = 0;
};

inline std::uint64_t Meeting::input(unsigned lane, unsigned which) const {
  return warp.read_in(frames[lane], instructions[lane]->in[which])[lane];
}

inline void Meeting::put(unsigned lane, unsigned which, std::uint64_t value) const {
  warp.write_in(frames[lane], instructions[lane]->out[which])[lane] = value;
}

}  // namespace cudaload::sim::ptx::execute
