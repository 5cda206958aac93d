#include "sim/ptx/execute/words.hpp"

#include <bitset>
#include <map>

#include "sim/ptx/execute/block.hpp"

namespace cudaload::sim::ptx::execute {
namespace {

std::string triple(std::uint64_t number, const Extent& extent) {
  const Extent id = coordinates(number, extent);
  return compose("({},{},{})", id[0], id[1], id[2]);
}

std::string sentence(const Warp& warp, const Instruction& instruction, unsigned lane,
                     std::string_view what, std::string_view more) {
  return compose("{} {}, at {}.{}{}", name_of(warp, lane), what, place_of(warp, instruction, lane),
                 more.empty() ? "" : " ", more);
}

std::string name_of(const Launch& launch, Space space, const Region& region) {
  if (space == Space::global) return launch.host.describe(region);
  std::string what = space == Space::local   ? "its local memory"
                     : space == Space::param ? "the kernel's arguments"
                                             : "dynamic shared memory";
  for (const SharedVariable& variable : launch.kernel.shared) {
    if (space == Space::shared && variable.slot == region.address >> shared_slot_shift) {
      what = "the shared variable " + quoted(variable.name);
    }
  }
  return compose("the {} byte{} of {}", region.size, region.size == 1 ? "" : "s", what);
}

}  // namespace

Extent coordinates(std::uint64_t number, const Extent& extent) {
  const std::uint64_t row = number / extent[0];
  return {static_cast<unsigned>(number % extent[0]), static_cast<unsigned>(row % extent[1]),
          static_cast<unsigned>(row / extent[1])};
}

std::string name_of(const Block& block) {
  return "block " + triple(block.number, block.launch.grid);
}

std::string name_of(const Launch& launch, std::uint64_t block, unsigned thread) {
  return compose("thread {} of block {}", triple(thread, launch.block), triple(block, launch.grid));
}

std::string name_of(const Warp& warp, unsigned lane) {
  return name_of(warp.block.launch, warp.block.number, warp.index * warp_size + lane);
}

std::string place_of(const Program& program, std::uint32_t instruction) {
  const Source& source = program.sources[instruction];
  if (source.place.line == 0) return compose("line {} of the PTX", source.ptx_line);
  const auto text = [&](const parse::Place& place) {
    return compose("{}:{}", program.files[place.file], place.line);
  };
  const std::string inner = text(source.place);
  const std::string outer = source.outermost.line != 0 ? text(source.outermost) : inner;
  return inner == outer ? inner : compose("{} (inlined at {})", inner, outer);
}

std::string place_of(const Warp& warp, const Instruction& instruction, unsigned lane) {
  std::string place = place_of(warp.program, warp.program.index_of(instruction));
  std::uint32_t frame = has(warp.running().lanes, lane) ? warp.running().frame : 0;
  for (const Path& path : warp.paths()) {
    if (has(path.lanes, lane)) frame = path.frame;
  }
  if (frame == 0) return place;
  std::uint64_t caller = 0;
  for (; frame != 0; frame = static_cast<std::uint32_t>(caller >> 32U)) {
    caller = warp.read_in(frame, reserved::caller)[lane];
  }
  return compose("{} (called from {})", place,
                 place_of(warp.program, static_cast<std::uint32_t>(caller) - 1));
}

std::string spot_in(const Launch& launch, Space space, const Region& region, std::int64_t offset) {
  return compose("offset {} of {}", offset, name_of(launch, space, region));
}

std::string deed_of(const Access& access, std::string_view where) {
  const unsigned bytes = access.shape.bytes();
  return compose("{} {} byte{} at {}", access.writes() ? "writes" : "reads", bytes,
                 bytes == 1 ? "" : "s", where);
}

std::string whereabouts(const Block& block) {
  struct Group {
    unsigned first = UINT32_MAX;
    std::size_t count = 0;
  };
  std::map<std::pair<std::uint32_t, Path::State>, Group> groups;
  for (const Warp& warp : block.warps) {
    for (const Path& path : warp.paths()) {
      const bool waits = path.state == Path::State::meeting || path.state == Path::State::barred;
      Group& group = groups[{path.next - (waits ? 1 : 0), waits ? path.state : Path::State::ready}];
      group.first = std::min(group.first, warp.index * warp_size + first_of(path.lanes));
      group.count += std::bitset<warp_size>(path.lanes).count();
    }
  }
  constexpr std::size_t most_named = 4;
  std::string text;
  std::size_t named = 0;
  for (const auto& [where, group] : groups) {
    if (named++ == most_named) return text + "; and more";
    const char* doing = where.second == Path::State::barred    ? "waiting at the barrier"
                        : where.second == Path::State::meeting ? "waiting for other lanes"
                                                               : "looping";
    text += compose("{}thread {}{} {} at {}", text.empty() ? "" : "; ",
                    triple(group.first, block.launch.block),
                    group.count > 1 ? compose(" and {} more are", group.count - 1) : " is", doing,
                    place_of(block.launch.program, where.first));
  }
  return text;
}

void report(const Warp& warp, const Instruction& instruction, unsigned lane, cudaload_sim_kind kind,
            std::string_view what, std::string_view more) {
  warp.block.grid.outcome.findings.push_back({kind, sentence(warp, instruction, lane, what, more)});
}

void stop(const Warp& warp, const Instruction& instruction, unsigned lane, CUresult error,
          cudaload_sim_kind kind, std::string_view what, std::string_view more) {
  throw Stop{error, kind, sentence(warp, instruction, lane, what, more)};
}

}  // namespace cudaload::sim::ptx::execute
