// The RAII layer's process-wide state. All copies of cudaload work on one State, and any of them
// may be unloaded, so it is on the heap and the library puts no address of its own in it.
#pragma once

#include <cudaload/detail/runtime.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <new>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "platform/lock.hpp"

namespace cudaload::runtime {

/// Each module may have its own `operator new`, but all have the same `malloc`.
template <typename Value>
struct Malloc {
  using value_type = Value;

  Malloc() = default;
  template <typename Other>
  Malloc(const Malloc<Other>& /*other*/) {}

  Value* allocate(std::size_t count) {
    if (void* memory = std::malloc(count * sizeof(Value))) return static_cast<Value*>(memory);
    throw std::bad_alloc();
  }
  void deallocate(Value* values, std::size_t /*count*/) { std::free(values); }
  bool operator==(const Malloc& /*other*/) const { return true; }
  bool operator!=(const Malloc& /*other*/) const { return false; }
};

using Parameters = std::vector<cudaload_parameter, Malloc<cudaload_parameter>>;
using Key = std::pair<std::uintptr_t, std::uintptr_t>;
using Listing = std::multimap<Key, cudaload_resource*, std::less<>,
                              Malloc<std::pair<const Key, cudaload_resource*>>>;
using KernelName = std::basic_string<char, std::char_traits<char>, Malloc<char>>;
using Kernels = std::map<KernelName, const cudaload_signature*, std::less<>,
                         Malloc<std::pair<const KernelName, const cudaload_signature*>>>;

inline Key key_of(const void* handle, const void* second = nullptr) {
  return {reinterpret_cast<std::uintptr_t>(handle), reinterpret_cast<std::uintptr_t>(second)};
}

}  // namespace cudaload::runtime

struct cudaload_signature {
  cudaload::runtime::Parameters parameters;

  bool operator<(const cudaload_signature& other) const;
};

struct cudaload_resource {
  cudaload_resource_info info{};
  unsigned long long context_id = 0;  ///< For a witness, the id of its buffer.
  unsigned long long capture_id = 0;
  bool has_context_id = false;
  bool is_witness = false;
  bool from_capture = false;  ///< Pooled memory that a graph allocates.
  bool was_postponed = false;
  std::thread::id postponed_by;
  cudaload_resource* context = nullptr;
  cudaload_resource* parent = nullptr;
  std::atomic<bool> was_reset{false};

  // State::mutex guards these.
  cudaload_resource* witness = nullptr;
  std::size_t users = 1;
  bool owned = true;
  bool listed = false;
  bool is_kept = false;  ///< A witness whose place in the listing counts as a user.
  cudaload::runtime::Listing::iterator place{};
  cudaload_resource* next_postponed = nullptr;
  cudaload::runtime::Kernels kernels;
};

namespace cudaload::runtime {

/// Where a context's calls on the legacy stream meet the starts and ends of its captures.
struct Crossing {
  std::atomic<int> legacy_calls{0};
  std::atomic<int> changing_captures{0};
};
/// A prime number of them, because the addresses of contexts are aligned.
using Crossings = std::array<Crossing, 251>;

struct State {
  /// Never held during a call to the driver or the program.
  platform::Mutex mutex;
  cudaload_handler handler{};
  const cudaload_error* kept = nullptr;
  Listing listing;
  std::set<cudaload_signature, std::less<>, Malloc<cudaload_signature>> signatures;
  std::atomic<cudaload_resource*> postponed{nullptr};

  /// Makes one step of asking the driver and acting on its answer. Take it before `mutex`.
  platform::Mutex gate;
  Crossings crossings;
};

State& state();

/// The newest resource with that key, or null. The caller holds the mutex.
cudaload_resource* find_resource(const Key& key);

}  // namespace cudaload::runtime
