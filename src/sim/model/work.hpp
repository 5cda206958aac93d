// What a stream or a graph's node can be asked to do. It is plain data, so it can be queued,
// captured, changed in a graph and done many times.
#pragma once

#include <variant>

#include "sim/model/objects.hpp"

namespace cudaload::sim::model {

struct Extent {
  std::size_t width;  ///< In bytes.
  std::size_t height = 1;
  std::size_t depth = 1;
};

/// The memory at one end of a copy or of a fill.
struct Place {
  Address address;
  CUmemorytype type;
  std::size_t pitch = 0;
  std::size_t slice = 0;
  std::size_t offset = 0;  ///< Of the first byte, from `address`.

  Ref<Block> block{};                 ///< Null for pageable memory.
  std::vector<Ref<Block>> further{};  ///< The other mappings of virtual memory that it runs into.

  /// These two are set as the work is submitted.
  Ref<void> storage{};
  Ref<ptx::SetBytes> set{};

  [[nodiscard]] Address row(std::size_t y, std::size_t z) const {
    return address + offset + z * slice + y * pitch;
  }
};

struct Nothing {
  Ref<const void> kept{};  ///< It lasts until the stream has come this far.
};

struct Copy {
  Place to;
  Place from;
  Extent extent;
  bool is_awaited = false;  ///< Whether the call that submits it blocks.
};

struct Fill {
  Place to;
  Extent extent;
  std::uint32_t value;
  unsigned value_bytes;
};

class Arguments;
class Run;

struct Launch {
  Ref<Function> function;
  cudaload_sim_launch shape;
  bool is_cooperative;
  Ref<const Arguments> arguments;
  Ref<Run> run{};  ///< Set as the work is submitted.
};

/// A host function, which a sticky error cancels.
struct HostCall {
  CUhostFn function;
  void* user;
};

/// The older kind, which is told of a sticky error and cannot be captured.
struct Callback {
  CUstreamCallback function;
  CUstream stream;
  void* user;
};

/// In a capture, an event that is not external only carries dependencies between streams.
struct Record {
  Ref<Event> event;
  bool is_external = false;
  Ref<std::chrono::steady_clock::time_point> time{};  ///< Set as the work is submitted.
};

struct Wait {
  Ref<Event> event;
  bool is_external = false;
};

struct Allocate {
  Ref<Block> block;
};

struct Free {
  Ref<Block> block;
  Ref<void> storage{};  ///< Set as the work is submitted, since earlier work may still use it.
};

struct Graph;
struct Executable;

/// A graph as a node of another.
struct Child {
  Ref<Graph> graph;
};

/// The launch of a graph.
struct Replay {
  Ref<Executable> graph;
};

using Work = std::variant<Nothing, Copy, Fill, Launch, HostCall, Callback, Record, Wait, Allocate,
                          Free, Child, Replay>;

template <typename... Cases>
struct Each : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Each(Cases...) -> Each<Cases...>;

/// Who has asked for a piece of work, as a finding tells it.
struct Origin {
  const char* call;
  Ref<const Stream> stream;
  std::uint64_t node = 0;  ///< The id of a graph's node, if it is one.
};

/// Work that has been submitted.
struct Task {
  Work work;
  Origin origin;
  Mark mark;
  std::vector<Ref<Progress>> awaited{};  ///< Earlier work that may not be done yet.
};

}  // namespace cudaload::sim::model
