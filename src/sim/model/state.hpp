// The whole of the simulated driver.
#pragma once

#include <cudaload/generated/catalog_version.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "sim/model/address_index.hpp"
#include "sim/model/objects.hpp"
#include "sim/text/message.hpp"

namespace cudaload::sim::model {

using text::compose;
using text::demand;

struct Finding {
  cudaload_sim_kind kind;
  const char* call;
  std::string message;
};

struct Fault {
  std::optional<std::size_t> base;  ///< The entry point's slot; none for any call.
  std::size_t to_skip;
  std::size_t times;  ///< Zero for no end.
  CUresult code;
  bool sticky;
  bool is_sweep = false;  ///< Whether cudaload_sim_fail_each_call() added it.
};

struct Delivery;
struct Reservation;

/// The copies to the host that are held back. Their targets do not overlap.
struct Deliveries {
  std::map<Address, Ref<Delivery>> by_address;
  std::map<std::pair<Track, std::uint64_t>, Address> by_ticket;
};

struct Heap {
  AddressIndex index;  ///< The live blocks, and those in quarantine.
  std::map<Address, Address> registered;
  /// Freed blocks keep their host memory for a while, so that no other takes their address.
  std::deque<Ref<Block>> quarantine;
  std::size_t quarantined_bytes = 0;
  std::size_t host_used = 0;
  std::size_t total_used = 0;
  std::size_t total_limit = SIZE_MAX;
  std::map<Address, Ref<Reservation>> reservations;
  std::set<Ref<Pool>> pools;
  std::set<Ref<Pool>> untrimmed;  ///< Those that may hold more than their threshold.
  /// A host function may have written to any block up to this id, so all their bytes count as set.
  std::uint64_t last_set_id = 0;
};

using Kernels = std::map<std::string, Ref<const Kernel>, std::less<>>;

constexpr unsigned max_host_threads = 1024;

/// How kernels are run.
struct Execution {
  unsigned threads = 0;  ///< Zero for one on each core.
  std::uint64_t max_steps = 4'000'000'000;
};

struct State {
  std::mutex mutex;
  std::condition_variable idle;  ///< Notified when no task is pending any more.

  int version = CUDALOAD_CATALOG_VERSION;
  bool version_is_fixed = false;
  bool initialized = false;
  std::string bad_setting;
  std::vector<Ref<Device>> devices;

  std::uint64_t last_id = 0;
  std::unordered_map<Handle, Ref<Object>> objects;
  std::deque<Ref<Object>> ended;  ///< The latest, to say what a stale handle was.
  std::uint64_t last_end_number = 0;
  std::uint64_t last_thread = 0;
  std::unordered_map<std::uint64_t, std::vector<Handle>> covered_contexts;  ///< By thread.
  std::set<Context*> contexts;
  Heap heap;

  Order order;
  std::size_t pending_tasks = 0;
  Deliveries deliveries;
  std::map<Handle, Ref<Capture>> captures;  ///< Those under way, by their graph.

  Kernels kernels;
  std::map<std::string, std::size_t> globals;
  Execution execution;
  Execution first_execution;  ///< As the environment has it.

  std::vector<Fault> faults;
  std::size_t calls = 0;
  std::vector<std::size_t> calls_by_base;
  bool sweeping = false;
  const char* swept_call = nullptr;  ///< The call that the running sweep has failed.

  std::vector<Finding> findings;
  std::set<std::string> unmodelled;  ///< The names of such calls that have been made.
  bool prints_findings = false;
  bool has_dropped_findings = false;  ///< Whether a reset came before a test took them.
};

/// Made on first use and never destroyed, so that it works before and after `main`.
State& state();

using Lock = std::unique_lock<std::mutex>;

/// It has no destructor, so that it outlasts the program's own thread-local and static objects.
struct ThreadState {
  std::uint64_t id;
  Handle context;  ///< The top of the thread's stack. State::covered_contexts has the rest.
  bool in_stream;  ///< Whether it is running a kernel or a host callback.
  CUstreamCaptureMode capture_mode;
};
ThreadState& this_thread();

std::uint64_t thread_id(State& state);
void push_context(State& state, Handle context);
Handle pop_context(State& state);

/// The thread's stack, bottom first.
std::vector<Handle> context_stack(State& state);
void set_context_stack(State& state, const std::vector<Handle>& stack);

Handle new_handle(State& state);

/// The live object of that type and handle, or null.
template <typename T>
Ref<T> find(const State& state, Handle handle) {
  const auto found = state.objects.find(handle);
  if (found == state.objects.end() || found->second->type != T::own_type) return nullptr;
  return std::static_pointer_cast<T>(found->second);
}

/// The live objects that `wanted` accepts, oldest first.
std::vector<Ref<Object>> select(const State& state,
                                const std::function<bool(const Object&)>& wanted);

/// Gives a program the use of an object's handle.
void publish(State& state, const Ref<Object>& object);

/// Makes an object that is not yet in State::objects.
template <typename T>
Ref<T> make(State& state, const char* call, const Ref<Device>& device,
            const Ref<Context>& context) {
  auto object = std::make_shared<T>();
  object->type = T::own_type;
  object->handle = new_handle(state);
  object->id = state.last_id;
  object->device = device;
  object->context = context;
  object->made_by = call;
  return object;
}

}  // namespace cudaload::sim::model
