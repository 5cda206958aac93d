/** @file
 *  The shape of a launch.
 */
#pragma once

#include <climits>
#include <cudaload/span.hpp>
#include <cudaload/stream.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** The size of a grid or block. A number that `unsigned` cannot hold makes the launch fail. */
struct Dim3 {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;

  CUDALOAD_LOCAL Dim3() = default;
  /** From integers of any type. */
  template <typename X, typename Y = int, typename Z = int,
            typename = std::enable_if_t<std::is_integral_v<X>>>
  CUDALOAD_LOCAL constexpr Dim3(X width, Y height = 1, Z depth = 1) noexcept
      : x(saturate(width)), y(saturate(height)), z(saturate(depth)) {}
  /** From cudart's `dim3`. */
  template <typename Other, typename = decltype(Other::z)>
  CUDALOAD_LOCAL constexpr Dim3(const Other& other) noexcept : Dim3(other.x, other.y, other.z) {}

 private:
  template <typename Integer>
  CUDALOAD_LOCAL static constexpr unsigned saturate(Integer number) noexcept {
    const auto wide = static_cast<unsigned long long>(number);
    return wide < UINT_MAX ? static_cast<unsigned>(wide) : UINT_MAX;
  }
};

/** How many blocks of `threads` it takes to cover `count` elements. */
[[nodiscard]] CUDALOAD_LOCAL constexpr std::size_t blocks_for(std::size_t count,
                                                              std::size_t threads) noexcept {
  return count == 0 || threads == 0 ? count : (count - 1) / threads + 1;
}

namespace detail {

// It is used as a CUstream is, but remembers that a Stream had failed.
struct LaunchStream : StreamView {
  CUDALOAD_LOCAL LaunchStream() = default;
  CUDALOAD_LOCAL constexpr LaunchStream(CUstream raw) noexcept : StreamView(raw) {}
  CUDALOAD_LOCAL constexpr LaunchStream(const StreamView& view) noexcept : StreamView(view) {}
  template <typename Other,
            typename = std::enable_if_t<std::is_class_v<std::decay_t<Other>> &&
                                        !std::is_base_of_v<StreamView, std::decay_t<Other>> &&
                                        std::is_convertible_v<Other, CUstream>>>
  CUDALOAD_LOCAL constexpr LaunchStream(Other&& other)
      : StreamView(static_cast<CUstream>(std::forward<Other>(other))) {}
  template <typename Self, typename Traits>
  LaunchStream(const Owner<Self, Traits>&&) = delete;

  CUDALOAD_LOCAL CUstream* operator&() noexcept { return &raw_; }
  CUDALOAD_LOCAL const CUstream* operator&() const noexcept { return &raw_; }
};

}  // namespace detail

/** The four values of `<<<grid, block, shared_bytes, stream>>>`, and a launch's attributes. Those
 *  need a driver for CUDA 11.8 or later.
 */
struct LaunchConfig {
  Dim3 grid;
  Dim3 block;
  std::size_t shared_bytes = 0;
  detail::LaunchStream stream{};
  /** The blocks in a cluster, on sm_90 or later. The default leaves it to the kernel. */
  Dim3 cluster = 0;
  /** Up to 30 others, such as a priority. They must last until the launch returns. */
  HostSpan<const CUlaunchAttribute> attributes{};
  /** @cond */
  // Where a temporary was written.
  const char* file = __builtin_FILE();
  int line = __builtin_LINE();
  /** @endcond */
};

CUDALOAD_END_NAMESPACE
