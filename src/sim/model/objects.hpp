// What the simulated driver keeps. One mutex, State::mutex, guards all of it.
#pragma once

#include <cuda.h>
#include <cudaload/sim.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "sim/model/order.hpp"

namespace cudaload::sim::ptx {
class SetBytes;
namespace execute {
struct Image;
struct Kernel;
struct Program;
}  // namespace execute
namespace parse {
struct Module;
}  // namespace parse
}  // namespace cudaload::sim::ptx

namespace cudaload::sim::model {

template <typename T>
using Ref = std::shared_ptr<T>;

/// The value of a CUstream or the like. None is used twice, so a stale one is always noticed.
using Handle = std::uint64_t;
using Address = std::uint64_t;

inline std::uint64_t number_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

template <typename Pointer = char*>
Pointer pointer_to(std::uint64_t number) {
  return reinterpret_cast<Pointer>(number);  // NOLINT(performance-no-int-to-ptr)
}

struct Capture;
struct Context;
struct History;
struct Node;
struct Physical;
struct Pool;
struct Stream;

/// Nodes of a graph, by id.
using Nodes = std::map<std::uint64_t, Ref<Node>>;

struct Device {
  int ordinal = 0;
  std::string name;
  std::array<unsigned char, 16> uuid{};
  std::size_t capacity = 0;
  std::size_t used = 0;
  std::map<int, int> attributes;
  std::set<int> unreachable_peers;
  CUresult sticky = CUDA_SUCCESS;  ///< It spoils all the device's contexts, and outlasts them.

  Handle primary_handle = 0;  ///< The same for each life of the primary context.
  Ref<Context> primary;       ///< Null while it is not active.
  std::size_t primary_users = 0;
  std::size_t excused_users = 0;  ///< Those whose release was made to fail.
  unsigned primary_flags = 0;

  Ref<Pool> default_pool;
  Ref<Pool> current_pool;

  [[nodiscard]] int attribute(int key) const {
    const auto found = attributes.find(key);
    return found == attributes.end() ? 0 : found->second;
  }
  [[nodiscard]] bool can_reach(const Device& peer) const {
    return &peer != this && unreachable_peers.count(peer.ordinal) == 0;
  }
};

enum class Type {
  context,
  stream,
  event,
  memory,
  pool,
  module,
  function,
  library,
  library_kernel,
  linker,
  image,
  graph,
  node,
  executable,
  reservation,
  physical,
  user_object,
  mipmap
};

struct Object : std::enable_shared_from_this<Object> {
  Type type{};
  Handle handle = 0;
  std::uint64_t id = 0;  ///< Rises with each object.
  Ref<Device> device;
  Ref<Context> context;                ///< The one that it ends with, if any.
  std::list<Object*>::iterator place;  ///< In Context::owned.
  const char* made_by = "";
  const char* ended_by = nullptr;  ///< Null while it is alive.
  std::uint64_t end_number = 0;    ///< Rises with each object that ends.
  bool ended_with_context = false;
  bool can_leak = true;  ///< False if the program need not or could not release it.
};

template <typename T>
Ref<T> shared(T& object) {
  return std::static_pointer_cast<T>(object.shared_from_this());
}

struct Context : Object {
  static constexpr Type own_type = Type::context;
  unsigned flags = 0;
  std::map<int, std::size_t> limits;
  int cache_config = CU_FUNC_CACHE_PREFER_NONE;
  std::set<std::uint64_t> peers;  ///< The ids of the contexts whose memory it may use.
  std::size_t kernel_heap_used = 0;
  Ref<Stream> legacy_stream;
  std::map<std::uint64_t, Ref<Stream>> thread_streams;
  std::list<Object*> owned;            ///< Oldest first.
  std::map<Track, Mark> unsettled;     ///< Each stream's last work, until it is seen to be settled.
  std::map<Track, Mark> since_legacy;  ///< That of blocking streams, after the legacy stream's.
  Mark barrier;                        ///< The latest copy that all its streams wait for.
};

struct Stream : Object {
  static constexpr Type own_type = Type::stream;
  unsigned flags = 0;
  int priority = 0;
  bool is_default = false;
  bool is_legacy = false;
  Mark last;
  Ref<Capture> capture;
  Nodes frontier;                           ///< In a capture, what its next work depends on.
  std::vector<CUgraphNode> shown_frontier;  ///< What the program was last told of that.

  [[nodiscard]] bool is_blocking() const { return (flags & CU_STREAM_NON_BLOCKING) == 0; }
};

struct Event : Object {
  static constexpr Type own_type = Type::event;
  unsigned flags = 0;
  Mark mark;
  Ref<std::chrono::steady_clock::time_point> time;  ///< Null until it is recorded.
  Ref<Capture> capture;  ///< If it was last recorded in one, `frontier` counts and not `mark`.
  Nodes frontier;
};

struct Pool : Object {
  static constexpr Type own_type = Type::pool;
  std::uint64_t used = 0;
  std::uint64_t reserved = 0;
  std::uint64_t used_high = 0;
  std::uint64_t reserved_high = 0;
  std::uint64_t threshold = 0;
  std::size_t max_size = 0;  ///< Zero for no limit.
  std::array<int, 3> reuse_policies{1, 1, 1};
  std::set<int> peers;  ///< The other devices that may use its memory.

  [[nodiscard]] bool serves(const Device& user) const {
    return &user == device.get() || peers.count(user.ordinal) != 0;
  }
};

enum class Memory {
  device,
  pooled,
  global,
  managed,
  pinned,
  registered,
  constant,
  kernel_heap,
  array,
  graph,
  mapped
};

/// An allocation. Its address is the same on the host and on every device.
struct Block : Object {
  static constexpr Type own_type = Type::memory;
  Memory kind = Memory::device;
  Address address = 0;
  std::size_t size = 0;
  Ref<void> storage;  ///< Queued work shares it, so that it never touches freed host memory.
  unsigned flags = 0;
  bool sync_memops = false;
  Ref<Pool> pool;
  std::string name;        ///< Of a module's variable.
  Ref<ptx::SetBytes> set;  ///< Made by set_bytes_of().
  Ref<const CUDA_ARRAY3D_DESCRIPTOR> array;
  bool is_level = false;  ///< Whether that array is a mipmap's.
  Ref<History> history;
  unsigned holders = 0;       ///< For a graph's memory: see hold_memory().
  Ref<Physical> physical;     ///< These two are for a mapping.
  std::map<int, int> access;  ///< CUmemAccess_flags, by device.

  [[nodiscard]] bool on_host() const {
    return kind == Memory::pinned || kind == Memory::registered;
  }
  [[nodiscard]] bool only_on_device() const { return !on_host() && kind != Memory::managed; }
};

/// A host function that a test has defined for a kernel's name.
struct Kernel {
  std::vector<cudaload_sim_parameter> parameters;
  int (*run)(const cudaload_sim_launch*, void*);
  Ref<void> user;
};

struct Mipmap : Object {
  static constexpr Type own_type = Type::mipmap;
  std::vector<Ref<Block>> levels;  ///< Each is an array.
};

/// A texture or a surface object.
struct Image : Object {
  static constexpr Type own_type = Type::image;
  Ref<const ptx::execute::Image> view;
  CUDA_RESOURCE_DESC resource{};
  CUDA_TEXTURE_DESC texture{};
};

/// What the simulator has read of an image.
struct Code {
  std::vector<Ref<const ptx::parse::Module>> ptx;  ///< None if it has only machine code.
  /// A binary image also has the kernels and globals that a test has defined.
  bool is_binary = false;
};

struct Function;

struct Module : Object {
  static constexpr Type own_type = Type::module;
  bool is_binary = false;
  Ref<const ptx::execute::Program> program;  ///< Null if its image has no PTX.
  std::map<std::string, Ref<Function>, std::less<>> functions;
  std::map<std::string, Ref<Block>, std::less<>> globals;  ///< Fixed once it is loaded.
  std::vector<Ref<Block>> variables;  ///< Those too, and any whose names they hide.
};

struct Function : Object {
  static constexpr Type own_type = Type::function;
  std::string name;
  Handle module = 0;
  Ref<const ptx::execute::Program> program;  ///< These two are null if it has no PTX.
  const ptx::execute::Kernel* code = nullptr;
  std::vector<cudaload_sim_parameter> parameters;  ///< As the PTX declares them.
  int max_threads = 0;
  int static_shared = 0;
  int max_dynamic_shared = 0;
  int carveout = -1;
};

struct LibraryKernel;

/// Code that belongs to no context. It becomes a module in each context that uses it.
struct Library : Object {
  static constexpr Type own_type = Type::library;
  Code code;
  std::map<std::uint64_t, Ref<Module>> modules;  ///< By the context's id.
  std::map<std::string, Ref<LibraryKernel>, std::less<>> kernels;
};

struct LibraryKernel : Object {
  static constexpr Type own_type = Type::library_kernel;
  std::string name;
  Handle library = 0;
  /// What has been set for each device, by its ordinal and the attribute.
  std::map<int, std::map<int, int>> attributes;
};

}  // namespace cudaload::sim::model
