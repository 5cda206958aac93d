// What the check for races keeps about an access.
#pragma once

#include "sim/ptx/check/ordering.hpp"

namespace cudaload::sim::ptx::check {

/// From the low bits up: the use, the spread, the history, the instruction, the time, the thread.
/// Zero for none.
using Record = std::uint64_t;

namespace use {
constexpr Record read = 2;
constexpr Record write = 4;
constexpr Record strong = 1;
constexpr Record compare_and_swap = write | read | strong;
constexpr Record narrow = 8;  ///< It is strong only towards its own block.
constexpr Record all = 15;
}  // namespace use

/// How widely spread the others were that did the same, with no order among them.
namespace spread {
constexpr Record lanes = 1U << 4U;
constexpr Record warps = 2U << 4U;
constexpr Record blocks = 3U << 4U;
constexpr Record all = blocks;
}  // namespace spread

/// The ways in which the launch has used the cell. A record inherits them from the one it replaces.
namespace history {
constexpr Record of(Touch::Kind kind) { return Record{64} << static_cast<unsigned>(kind); }
constexpr Record all = 7U << 6U;
}  // namespace history

/// The widths of a record's fields suit the launch, and the time has all that is left.
struct Layout {
  static constexpr unsigned instruction_shift = 9;

  explicit Layout(const Launch& launch)
      : numbering(launch),
        time_shift(instruction_shift + bit_width(launch.program.code.size())),
        thread_shift(std::max(64 - numbering.bits, time_shift)),
        last_time(low_bits(thread_shift - time_shift)) {}

  [[nodiscard]] std::uint64_t thread(Record record) const { return record >> thread_shift; }
  [[nodiscard]] std::uint64_t time(Record record) const { return record >> time_shift & last_time; }
  [[nodiscard]] std::uint32_t instruction(Record record) const {
    return static_cast<std::uint32_t>((record & low_bits(time_shift)) >> instruction_shift);
  }

  Numbering numbering;
  unsigned time_shift;
  unsigned thread_shift;
  std::uint64_t last_time;
};

}  // namespace cudaload::sim::ptx::check
