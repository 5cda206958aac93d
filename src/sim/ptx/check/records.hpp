// What the check for races keeps about an access, and how two such records compare.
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
/// A write to shared memory has raced with another. That matters only if the cell is read, since
/// CUB sends the items that it discards to one place.
constexpr Record clash = write | narrow;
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
constexpr Record all = 15U << 6U;
}  // namespace history

/// The widths of a record's fields suit the launch, and the time has all that is left.
struct Layout {
  static constexpr unsigned instruction_shift = 10;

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

// One record cannot stand for both, since the others would then seem to be weaker than they were.
constexpr bool is_replaced(Record old, Record own) {
  return (old & use::strong) != 0 && ((old ^ own) & (use::strong | use::narrow)) != 0;
}

/// How records stand to one warp's access, as far as barriers tell. It is small, so that the loop
/// over the lanes keeps it in registers.
struct Standpoint {
  Record block_field;
  Record warp_field;  ///< With the block's.
  Record thread_field;
  Record time_field;
  Record barrier_time;  ///< These two are in their field's place.
  Record warp_time;

  Standpoint(const Layout& layout, const Ordering& ordering, unsigned warp)
      : block_field(~low_bits(layout.thread_shift + layout.numbering.block_shift)),
        warp_field(~low_bits(layout.thread_shift + bit_width(warp_size - 1))),
        thread_field(~low_bits(layout.thread_shift)),
        time_field(layout.last_time << layout.time_shift),
        barrier_time(ordering.barrier_time() << layout.time_shift),
        warp_time(ordering.warp_time(warp) << layout.time_shift) {}

  /// If this is false, `Ordering` must be asked.
  [[nodiscard]] bool is_plainly_before(Record old, Record own) const {
    if (((old ^ own) & block_field) == 0 && (old & time_field) < barrier_time)
      return (old & spread::all) != spread::blocks;
    return ((old ^ own) & thread_field) == 0 && (old & spread::all) == 0;
  }

  /// The record for `own`, whose spread also covers the one that it replaces.
  [[nodiscard]] Record merged(Record old, Record own) const {
    if (old == 0) return own;
    const Record difference = old ^ own;
    const Record wide = old & spread::all;
    if (wide == spread::blocks || (difference & block_field) != 0) return own | spread::blocks;
    if ((old & time_field) < barrier_time) return own;
    if (wide == spread::warps || (difference & warp_field) != 0) return own | spread::warps;
    if ((old & time_field) < warp_time) return own;
    return own | ((difference & thread_field) != 0 ? spread::lanes : wide);
  }
};

// The usual loop around a compare-and-swap starts with a plain read.
inline bool uses_conflict(Record a, Record b, bool is_between_blocks) {
  if (is_between_blocks && ((a | b) & use::narrow) != 0) return true;
  const auto is_excused = [](Record read, Record write) {
    return (read & use::all) == use::read &&
           (write & use::compare_and_swap) == use::compare_and_swap;
  };
  return (a & b & use::strong) == 0 && !is_excused(a, b) && !is_excused(b, a);
}

/// The history that a record takes over from others, less the reads that it excuses.
constexpr Record inherited(Record own, Record others) {
  const bool excuses_reads = (own & use::compare_and_swap) == use::compare_and_swap;
  return others & history::all & ~(excuses_reads ? history::of(Touch::Kind::read) : 0);
}

inline Record use_of(const Access& access) {
  const Record use = access.kind == Access::Kind::compare_and_swap ? use::compare_and_swap
                     : access.writes()                             ? use::write
                                                                   : use::read;
  if (access.shape.order == Order::weak)
    return use | history::of(access.writes() ? Touch::Kind::write : Touch::Kind::read);
  const bool is_narrow = access.shape.scope == Scope::block && access.shape.space == Space::global;
  return use | use::strong | (is_narrow ? use::narrow : 0) |
         history::of(access.writes() ? Touch::Kind::atomic : Touch::Kind::atomic_read);
}

}  // namespace cudaload::sim::ptx::check
