/** @file
 *  Kernels and launches. All of it is thread-safe, and reports failures as error.hpp says.
 */
#pragma once

#include <climits>
#include <cudaload/detail/arguments.hpp>
#include <cudaload/stream.hpp>

// NOLINTBEGIN(modernize-use-nodiscard): an action's result matters only if nothing is thrown.
CUDALOAD_BEGIN_NAMESPACE

/** The size of a grid or block. A number that `unsigned` cannot hold makes the launch fail. */
struct Dim3 {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;

  Dim3() = default;
  /** From integers of any type. */
  template <typename X, typename Y = int, typename Z = int,
            typename = std::enable_if_t<std::is_integral_v<X>>>
  constexpr Dim3(X width, Y height = 1, Z depth = 1) noexcept
      : x(saturate(width)), y(saturate(height)), z(saturate(depth)) {}
  /** From cudart's `dim3`. */
  template <typename Other, typename = decltype(Other::z)>
  constexpr Dim3(const Other& other) noexcept : Dim3(other.x, other.y, other.z) {}

 private:
  template <typename Integer>
  static constexpr unsigned saturate(Integer number) noexcept {
    const auto wide = static_cast<unsigned long long>(number);
    return wide < UINT_MAX ? static_cast<unsigned>(wide) : UINT_MAX;
  }
};

/** How many blocks of `threads` it takes to cover `count` elements. */
[[nodiscard]] constexpr std::size_t blocks_for(std::size_t count, std::size_t threads) noexcept {
  return count == 0 || threads == 0 ? count : (count - 1) / threads + 1;
}

/** The four values of `<<<grid, block, shared_bytes, stream>>>`. */
struct LaunchConfig {
  Dim3 grid;
  Dim3 block;
  std::size_t shared_bytes = 0;
  CUstream stream = nullptr;
};

/** The result of Kernel::max_potential_block_size(). */
struct Occupancy {
  int min_grid_size = 0;  ///< The fewest blocks that fill the device.
  int block_size = 0;
};

/** A kernel, valid while its module is loaded. It converts to `CUfunction`. */
class Kernel : public HandleView<CUfunction> {
 public:
  Kernel() = default;
  /** Refers to a raw handle, and asks the driver for its parameters. Keep it for many launches. */
  explicit Kernel(CUfunction function) noexcept
      : HandleView(function), signature_(detail::read_signature(function)) {}

  /** Queues it, without allocating. A buffer or span is passed as its pointer, a texture or surface
   *  as its handle, and anything else by value. Nothing is converted: with a driver for CUDA 12.4
   *  or later, the wrong number or size of arguments is an error. An empty grid does nothing.
   */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename... Arguments>
  bool launch(const LaunchConfig& config, const Arguments&... arguments) const {
    return queue<PerThread, false>(config, detail::parameter(arguments, detail::Rank<2>())...);
  }
  /** As launch(), for a kernel whose blocks wait for each other. */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename... Arguments>
  bool launch_cooperative(const LaunchConfig& config, const Arguments&... arguments) const {
    return queue<PerThread, true>(config, detail::parameter(arguments, detail::Rank<2>())...);
  }

  /** An attribute, such as `CU_FUNC_ATTRIBUTE_NUM_REGS`. */
  [[nodiscard]] int attribute(CUfunction_attribute which) const {
    int value = 0;
    CUDALOAD_CHECK(cuFuncGetAttribute(&value, which, get()));
    return value;
  }
  /** Sets one, such as `CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES`. */
  bool set_attribute(CUfunction_attribute which, int value) const {
    return CUDALOAD_CHECK(cuFuncSetAttribute(get(), which, value));
  }
  /** Sets its preferred split between L1 cache and shared memory. */
  bool set_cache_config(CUfunc_cache config) const {
    return CUDALOAD_CHECK(cuFuncSetCacheConfig(get(), config));
  }
  /** How many such blocks one multiprocessor runs at once. */
  [[nodiscard]] int max_active_blocks(int block_size, std::size_t shared_bytes = 0) const {
    int blocks = 0;
    CUDALOAD_CHECK(
        cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, get(), block_size, shared_bytes));
    return blocks;
  }
  /** The block size with the best occupancy, up to `limit` unless that is zero. */
  [[nodiscard]] Occupancy max_potential_block_size(std::size_t shared_bytes = 0,
                                                   int limit = 0) const {
    Occupancy best;
    CUDALOAD_CHECK(cuOccupancyMaxPotentialBlockSize(&best.min_grid_size, &best.block_size, get(),
                                                    nullptr, shared_bytes, limit));
    return best;
  }

 private:
  template <bool, bool Cooperative, typename... Parameters>
  [[nodiscard]] bool queue(const LaunchConfig& config, const Parameters&... parameters) const {
    constexpr detail::Signature given = detail::signature_of<Parameters...>();
    if (signature_ != given && signature_ != detail::unknown_signature)
      return detail::reject_arguments(get(), {sizeof(Parameters)...});
    const Dim3& grid = config.grid;
    const Dim3& block = config.block;
    if (grid.x == 0 || grid.y == 0 || grid.z == 0) return true;
    std::array<void*, sizeof...(Parameters) + 1> pointers{
        const_cast<void*>(static_cast<const void*>(&parameters))...};
    const unsigned shared = Dim3(config.shared_bytes).x;
    CUresult result{};
    if constexpr (Cooperative) {
      result = cuLaunchCooperativeKernel(get(), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                         shared, config.stream, pointers.data());
    } else {
      result = cuLaunchKernel(get(), grid.x, grid.y, grid.z, block.x, block.y, block.z, shared,
                              config.stream, pointers.data(), nullptr);
    }
    return result == CUDA_SUCCESS ||
           fail(Cooperative ? "cuLaunchCooperativeKernel" : "cuLaunchKernel", result, config);
  }

  CUDALOAD_COLD bool fail(const char* call, CUresult result, const LaunchConfig& config) const {
    const Dim3& grid = config.grid;
    const Dim3& block = config.block;
    return CUDALOAD_REJECT(result, call, detail::kernel_name(get()), " with a grid of ", grid.x,
                           " x ", grid.y, " x ", grid.z, ", blocks of ", block.x, " x ", block.y,
                           " x ", block.z, " and ", config.shared_bytes, " shared bytes.");
  }

  detail::Signature signature_ = detail::unknown_signature;
};

CUDALOAD_END_NAMESPACE
// NOLINTEND(modernize-use-nodiscard)
