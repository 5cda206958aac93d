#include "sim/ptx/execute/grid.hpp"

#include <algorithm>
#include <cfenv>
#include <list>
#include <utility>

#include "sim/ptx/execute/block.hpp"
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

}  // namespace

Grid::Grid(const Launch& own, bool parallel)
    : launch(own), is_parallel(parallel), arguments(own.arguments) {
  shared_regions.resize(reserved_shared_slot + 1);
  const auto place = [&](std::uint32_t slot, std::size_t size) {
    if (slot >= shared_regions.size()) shared_regions.resize(slot + 1);
    shared_regions[slot] = {std::uint64_t{slot} << shared_slot_shift, size, shared_storage};
    shared_storage += round_up(size, 16);
  };
  for (const SharedVariable& variable : launch.kernel.shared) place(variable.slot, variable.size);
  place(dynamic_shared_slot, launch.dynamic_shared_bytes);
  argument_region.size = arguments.size();
  argument_region.is_constant = true;
}

// A block runs to its end before the next begins, unless it polls and so may wait for a later one.
void Grid::work() {
  const DefaultArithmetic arithmetic;
  std::list<Block> resident;
  std::list<Block> spare;
  Standstill standstill;
  std::uint64_t steps = 0;
  bool has_more = true;
  bool has_waited = false;
  while (!is_abandoned() && (has_more || !resident.empty())) {
    bool has_progressed = false;
    if (has_more &&
        (resident.empty() || (has_waited && resident.size() < launch.resident_blocks))) {
      const std::uint64_t number = next_block_++;
      has_more = number < volume(launch.grid);
      if (!has_more) continue;
      if (spare.empty()) spare.emplace_back(*this);
      spare.front().begin(number);
      resident.splice(resident.end(), spare, spare.begin());
      has_progressed = true;
    }
    has_waited = false;
    for (auto next = resident.begin(); next != resident.end();) {
      const auto block = next++;
      const std::uint64_t before = block->steps;
      const bool has_ended = block->run();
      steps = has_ended ? 0 : steps + (block->steps - before);
      if (steps > launch.max_steps) stop_at_limit(*block);
      has_progressed = std::exchange(block->has_progressed, false) || has_progressed;
      has_waited = (std::exchange(block->has_waited, false) && !has_ended) || has_waited;
      if (has_ended) spare.splice(spare.begin(), resident, block);
    }
    if (standstill.is_reached(resident, has_progressed)) stop_at_standstill(resident, has_more);
  }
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
