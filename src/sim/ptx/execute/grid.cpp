#include "sim/ptx/execute/grid.hpp"

#include <algorithm>
#include <cfenv>
#include <list>
#include <utility>

#include "sim/ptx/execute/block.hpp"
#include "sim/ptx/execute/memory.hpp"
#include "sim/ptx/execute/words.hpp"

namespace cudaload::sim::ptx::execute {
namespace {

constexpr std::size_t max_findings = 20;

/// The program may round or flush in its own way, or trap on floating-point errors.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    std::fegetenv(&before_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() { std::fesetenv(&before_); }

 private:
  std::fenv_t before_{};
};

/// Notices when blocks that change no memory come back to a state that they were in before.
class Standstill {
 public:
  bool is_reached(const std::list<Block>& blocks, bool has_progressed) {
    idle_rounds_ = has_progressed ? 0 : idle_rounds_ + 1;
    if (idle_rounds_ < rounds_compared) return false;
    // A state is costly to hash, so only the first rounds after each power of two are compared.
    const std::uint64_t since = idle_rounds_ & low_bits(bit_width(idle_rounds_) - 1);
    if (since >= rounds_compared) return false;
    std::size_t hash = 0;
    for (const Block& block : blocks) {
      for (const Warp& warp : block.warps) hash = hash * 31 + warp.fingerprint();
    }
    if (since == 0) earlier_ = hash;
    return since != 0 && hash == earlier_;
  }

 private:
  static constexpr std::uint64_t rounds_compared = 16;
  std::uint64_t idle_rounds_ = 0;
  std::size_t earlier_ = 0;
};

[[noreturn]] void stop_at_standstill(const std::list<Block>& blocks, bool has_more) {
  const Block& block = blocks.front();
  std::string message = compose("{} is deadlocked: {}, and nothing changes any more.",
                                name_of(block), whereabouts(block));
  if (has_more && blocks.size() > 1) {
    message += compose(" The device holds {} blocks of this kernel, and the others have not begun.",
                       blocks.size());
  }
  throw Stop{CUDA_ERROR_LAUNCH_TIMEOUT, CUDALOAD_SIM_DEADLOCK, message};
}

[[noreturn]] void stop_at_limit(const Block& block) {
  throw Stop{CUDA_ERROR_LAUNCH_TIMEOUT, CUDALOAD_SIM_STEP_LIMIT,
             compose("{} has not ended after {} steps: {}. If it needs more, raise "
                     "CUDALOAD_SIM_STEPS.",
                     name_of(block), block.launch.max_steps, whereabouts(block))};
}

/// One thread's blocks. Each runs to its end before the next begins, unless it polls and so may be
/// waiting for a later one.
class Worker {
 public:
  explicit Worker(Grid& grid) : grid_(grid) {}

  [[nodiscard]] bool has_work() const { return has_more_ || !resident_.empty(); }

  void run_round() {
    const bool has_room = resident_.size() < grid_.launch.resident_blocks;
    has_progressed_ = has_more_ && (resident_.empty() || (has_waited_ && has_room));
    if (has_progressed_) admit();
    has_waited_ = false;
    for (auto next = resident_.begin(); next != resident_.end();) {
      const auto block = next++;
      if (give_turn(*block)) spare_.splice(spare_.begin(), resident_, block);
    }
    if (standstill_.is_reached(resident_, has_progressed_))
      stop_at_standstill(resident_, has_more_);
  }

 private:
  void admit() {
    const auto number = grid_.turns.take();
    has_more_ = number.has_value();
    if (!number) return;
    if (spare_.empty()) spare_.emplace_back(grid_);
    spare_.front().begin(*number);
    resident_.splice(resident_.end(), spare_, spare_.begin());
  }

  // True if the block has ended.
  bool give_turn(Block& block) {
    const std::uint64_t before = block.steps;
    block.last_step = before + std::min(grid_.launch.max_steps - steps_, UINT64_MAX - before);
    const bool has_ended = block.run();
    steps_ = has_ended ? 0 : steps_ + (block.steps - before);
    if (steps_ > grid_.launch.max_steps) stop_at_limit(block);
    if (std::exchange(block.has_progressed, false)) has_progressed_ = true;
    if (std::exchange(block.has_waited, false) && !has_ended) {
      grid_.require_order();
      has_waited_ = true;
    }
    if (has_ended) grid_.turns.end(block.number);
    return has_ended;
  }

  Grid& grid_;
  std::list<Block> resident_;
  std::list<Block> spare_;
  Standstill standstill_;
  std::uint64_t steps_ = 0;  ///< Since a block last ended.
  bool has_more_ = true;
  bool has_progressed_ = false;
  bool has_waited_ = false;
};

}  // namespace

Grid::Grid(const Launch& own, bool parallel)
    : launch(own), is_parallel(parallel), turns(volume(own.grid)), arguments(own.arguments) {
  shared_regions.resize(reserved_shared_slot + 1);
  const auto place = [&](std::uint32_t slot, std::size_t size) {
    if (slot >= shared_regions.size()) shared_regions.resize(slot + 1);
    shared_regions[slot] = {std::uint64_t{slot} << shared_slot_shift, size, shared_storage};
    shared_storage += round_up(size, sizeof(Elements));  // So that any access stays aligned.
  };
  for (const SharedVariable& variable : launch.kernel.shared) place(variable.slot, variable.size);
  place(dynamic_shared_slot, launch.dynamic_shared_bytes);
  argument_region.size = arguments.size();
  argument_region.is_constant = true;
}

void Grid::work() {
  const DefaultArithmetic arithmetic;
  for (Worker worker(*this); !turns.is_abandoned() && worker.has_work();) worker.run_round();
}

bool Grid::is_news(cudaload_sim_kind kind, std::uint32_t instruction, std::uint32_t other) {
  require_order();
  const auto line_of = [&](std::uint32_t index) -> Line {
    const Source& source = launch.program.sources[index];
    if (source.place.line == 0) return {0, 0, source.ptx_line};
    return {source.outermost.line, source.place.file, source.place.line};
  };
  const Line a = line_of(instruction);
  const Line b = line_of(other);
  return reported_.size() < max_findings &&
         reported_.emplace(kind, std::min(a, b), std::max(a, b)).second;
}

}  // namespace cudaload::sim::ptx::execute
