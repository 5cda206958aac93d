// What a launch is given by the driver, and what it gives back.
#pragma once

#include <cuda.h>
#include <cudaload/sim.h>

#include "sim/ptx/execute/program.hpp"
#include "sim/ptx/footprint.hpp"
#include "sim/ptx/set_bytes.hpp"

namespace cudaload::sim::ptx::execute {

/// An allocation or a variable. A kernel can touch nothing else.
struct Region {
  enum class State : std::uint8_t { live, freed, unreachable };

  std::uint64_t address = 0;
  std::size_t size = 0;
  /// In global memory, the address again. In shared memory, the offset in the block's storage.
  std::uint64_t position = 0;
  State state = State::live;
  bool is_constant = false;
  bool host_can_write = false;
  SetBytes* set = nullptr;  ///< Null if all of it counts as set.
};

/// A texture or a surface object.
struct Image {
  enum class Channel : std::uint8_t { unsigned_integer, signed_integer, floating };

  std::uint64_t address = 0;
  std::array<std::size_t, 3> extent{1, 1, 1};  ///< In texels. Layers are along the third axis.
  std::size_t pitch = 0;
  Channel channel = Channel::floating;
  unsigned channel_bytes = 4;
  unsigned channels = 1;
  bool is_surface = false;
  bool is_buffer = false;  ///< Linear memory, which is only fetched from by index.
  bool is_cube = false;    ///< Each layer takes six slices, one for each face.
  bool filters = false;
  bool normalized_coordinates = false;
  bool reads_integers = false;
  std::array<int, 3> address_modes{};  ///< Each is a CUaddress_mode.
  std::array<std::uint32_t, 4> border{};

  std::vector<Image> coarser{};  ///< A mipmap's levels after this one.
  bool blends_levels = false;
  float level_bias = 0;
  float least_level = 0;
  float most_level = 0;
};

/// The driver, as a running kernel sees it. It may be called from several threads at once, and what
/// it returns lasts until the launch ends.
class Host {
 public:
  virtual ~Host() = default;

  /// The allocation around an address, or null.
  virtual const Region* region_at(std::uint64_t address) = 0;
  /// The live allocation that is closest to an address, or null.
  virtual const Region* region_near(std::uint64_t address) = 0;
  virtual std::string describe(const Region& region) = 0;
  virtual const Image* image(std::uint64_t handle) = 0;

  /// The kernel's `malloc`, which gives zero if the heap is full.
  virtual std::uint64_t allocate(std::size_t bytes) = 0;
  /// The kernel's `free`. False unless `allocate` gave that region.
  virtual bool release(const Region& region) = 0;
};

using Extent = std::array<unsigned, 3>;

constexpr std::uint64_t volume(const Extent& extent) {
  return std::uint64_t{extent[0]} * extent[1] * extent[2];
}

constexpr unsigned max_block_threads = warp_size * warp_size;

constexpr std::size_t max_stack_bytes = std::size_t{512} << 10U;

/// A launch may have this many warps in all.
constexpr std::uint64_t max_grid_warps = std::uint64_t{1} << 29U;

struct Launch {
  const Program& program;
  const Kernel& kernel;
  Host& host;
  Extent grid{1, 1, 1};
  Extent block{1, 1, 1};
  std::size_t dynamic_shared_bytes = 0;
  std::vector<char> arguments{};     ///< As Kernel::parameters lays them out.
  std::uint64_t grid_workspace = 0;  ///< What a cooperative launch synchronizes in.
  unsigned multiprocessors = 1;
  std::size_t resident_blocks = 1;  ///< How many the device holds at once.
  std::uint64_t max_steps = 0;      ///< From the end of one block to the end of the next.
  unsigned host_threads = 1;
  /// For the registers and stacks of all the threads that have begun and not ended.
  std::uint64_t max_thread_memory = std::uint64_t{4} << 30U;
};

struct Finding {
  cudaload_sim_kind kind;
  std::string message;  ///< It starts with the thread, or with the block.
};

/// The bytes of an allocation that a launch has used in one way.
struct Touch {
  /// An atomic or volatile access is one of the last two, and does not race with another such.
  enum class Kind : std::uint8_t { read, write, atomic, atomic_read };

  const Region* region;
  Kind kind;
  Footprint bytes;  ///< As offsets in the region. A byte that is changed need not count as read.
};

struct Outcome {
  CUresult error = CUDA_SUCCESS;  ///< What stopped the kernel, as the last finding tells.
  std::vector<Finding> findings;
  std::vector<Touch> touches;  ///< Of global memory, arrays too, by address and then by kind.
  std::string printed;         ///< By `printf`.
  std::string assertions;      ///< What a driver writes to stderr.
};

}  // namespace cudaload::sim::ptx::execute
