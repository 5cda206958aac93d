// The words in which findings name threads, places and memory.
#pragma once

#include "sim/ptx/execute/warp.hpp"
#include "sim/text/message.hpp"
#include "support/strings.hpp"

namespace cudaload::sim::ptx::execute {

using support::quoted;
using text::compose;

/// The x, y and z of a thread's or a block's number.
Extent coordinates(std::uint64_t number, const Extent& extent);

/// Such as "block (2,0,0)".
std::string name_of(const Block& block);

/// Such as "thread (5,0,0) of block (2,0,0)".
std::string name_of(const Launch& launch, std::uint64_t block, unsigned thread);
std::string name_of(const Warp& warp, unsigned lane);

/// Such as "sum.cu:12", or "line 40 of the PTX".
std::string place_of(const Program& program, std::uint32_t instruction);

/// The same, and where the kernel made the call that the lane is in.
std::string place_of(const Warp& warp, const Instruction& instruction, unsigned lane);

/// Such as "offset 8 of the 64 bytes of the shared variable "tile"".
std::string spot_in(const Launch& launch, Space space, const Region& region, std::int64_t offset);

/// Such as "reads 4 bytes at <where>".
std::string deed_of(const Access& access, std::string_view where);

/// What the block's threads are doing, in a few clauses.
std::string whereabouts(const Block& block);

/// Records "<thread> <what>, at <place>.<more>" and lets the kernel go on.
void report(const Warp& warp, const Instruction& instruction, unsigned lane, cudaload_sim_kind kind,
            std::string_view what, std::string_view more = "");

/// The same, but it ends the kernel.
[[noreturn]] void stop(const Warp& warp, const Instruction& instruction, unsigned lane,
                       CUresult error, cudaload_sim_kind kind, std::string_view what,
                       std::string_view more = "");

}  // namespace cudaload::sim::ptx::execute
