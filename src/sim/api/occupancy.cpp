// How many blocks of a kernel fit on a multiprocessor.
#include <algorithm>

#include "sim/api/define.hpp"
#include "sim/model/modules.hpp"
#include "sim/ptx/execute/lanes.hpp"

namespace cudaload::sim::api {
namespace {

using SharedFor = std::size_t (*)(int threads);

constexpr int warp_size = ptx::execute::warp_size;

}  // namespace

CUDALOAD_MODEL(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, Call& call, int* out,
               CUfunction handle, int threads, std::size_t shared, unsigned flags) {
  int& blocks = call.at(out);
  const Ref<Function> function = function_for(call, handle, nullptr);
  call.require_flags(flags, CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
  call.require(threads > 0, "a block needs at least one thread.");
  blocks = static_cast<int>(
      blocks_per_multiprocessor(*function, static_cast<std::size_t>(threads), shared));
}

CUDALOAD_MODEL(cuOccupancyMaxActiveBlocksPerMultiprocessor, Call& call, int* out, CUfunction handle,
               int threads, std::size_t shared) {
  model_cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(call, out, handle, threads, shared, 0);
}

// Of the sizes that keep the most threads resident, it takes the largest.
CUDALOAD_MODEL(cuOccupancyMaxPotentialBlockSizeWithFlags, Call& call, int* out_blocks,
               int* out_threads, CUfunction handle, SharedFor shared_for, std::size_t shared,
               int limit, unsigned flags) {
  int& best_blocks = call.at(out_blocks);
  int& best_threads = call.at(out_threads);
  const Ref<Function> function = function_for(call, handle, nullptr);
  call.require_flags(flags, CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
  call.require(limit >= 0, "the limit on a block's size is negative.");
  best_blocks = best_threads = 0;
  for (int threads = limit != 0 ? std::min(limit, function->max_threads) : function->max_threads;
       threads > 0; threads = (threads - 1) / warp_size * warp_size) {
    if (shared_for != nullptr) {
      call.lock.unlock();
      shared = shared_for(threads);
      call.lock.lock();
    }
    const auto blocks =
        static_cast<int>(resident_blocks(*function, static_cast<std::size_t>(threads), shared));
    if (std::int64_t{blocks} * threads <= std::int64_t{best_blocks} * best_threads) continue;
    best_blocks = blocks;
    best_threads = threads;
  }
}

CUDALOAD_MODEL(cuOccupancyMaxPotentialBlockSize, Call& call, int* blocks, int* threads,
               CUfunction handle, SharedFor shared_for, std::size_t shared, int limit) {
  model_cuOccupancyMaxPotentialBlockSizeWithFlags(call, blocks, threads, handle, shared_for, shared,
                                                  limit, 0);
}

}  // namespace cudaload::sim::api
