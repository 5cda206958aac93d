/** @file
 *  Controls the simulated driver from a C++ test. Link `cudaload::sim` beside cudaload itself.
 *
 *  All of it is thread-safe. A request that makes no sense throws `std::invalid_argument`; without
 *  exceptions, use <cudaload/sim.h>.
 */
#pragma once

#include <cudaload/sim.h>

#include <cudaload/cudaload.hpp>
#include <exception>
#include <functional>
#include <ostream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

CUDALOAD_BEGIN_NAMESPACE
namespace sim {

namespace detail {

inline void check(cudaload_sim_error error) {
  if (error != nullptr) throw std::invalid_argument(error);
}

}  // namespace detail

/** A simulated device. Members that are empty or zero take the defaults of cudaload_sim_device. */
struct Device {
  std::string name{};
  std::size_t memory_bytes = 0;
  int major = 0;  ///< With `minor`, the compute capability.
  int minor = 0;
  std::string pci_bus_id{};  ///< Such as "0000:3b:00.0".
  std::string uuid{};        ///< 32 hexadecimal digits, with or without "GPU-" and dashes.
};

/** Destroys every object and forgets all devices, kernels, faults, counts and findings. */
inline void reset() { detail::check(cudaload_sim_reset()); }

/** Sets the driver's version, such as 11080. Call it before anything loads the driver. */
inline void set_driver_version(int version) {
  detail::check(cudaload_sim_set_driver_version(version));
}

/** Replaces the devices, which fails while a context is alive. */
inline void set_devices(const std::vector<Device>& devices) {
  std::vector<cudaload_sim_device> plain;
  plain.reserve(devices.size());
  for (const auto& [label, bytes, major, minor, pci_bus_id, uuid] : devices) {
    plain.push_back({label.c_str(), bytes, major, minor, pci_bus_id.c_str(), uuid.c_str(), {}});
  }
  detail::check(cudaload_sim_set_devices(plain.data(), plain.size()));
}

/** Begins a test: resets the simulator, gives it the devices, and makes it the process's driver.
 *  Throws `std::runtime_error` if it cannot be loaded, as when a real driver is.
 */
inline LoadStatus start(const std::vector<Device>& devices = {Device{}}) {
  reset();
  set_devices(devices);
  const LoadStatus status = init(CUDA_VERSION, {"sim"});
  if (!status.simulated()) throw std::runtime_error(status.message());
  return status;
}

/** As above, with that many default devices. */
inline LoadStatus start(std::size_t device_count) {
  return start(std::vector<Device>(device_count));
}

/** Sets a device's answer for an attribute. */
inline void set_attribute(int device, CUdevice_attribute attribute, int value) {
  detail::check(cudaload_sim_set_attribute(device, attribute, value));
}

/** Sets whether `device` can reach the memory of `peer`, in that direction. At first all can. */
inline void set_peer(int device, int peer, bool possible) {
  detail::check(cudaload_sim_set_peer(device, peer, possible ? 1 : 0));
}

/** Sets how many threads run a kernel's blocks; 0 for one on each core. */
inline void set_threads(unsigned count) { detail::check(cudaload_sim_set_threads(count)); }

/** Stops a kernel in which no block has ended for that many steps. */
inline void limit_steps(unsigned long long steps) {
  detail::check(cudaload_sim_limit_steps(steps));
}

/** A size or a position in three dimensions. */
struct Dim3 {
  unsigned x;
  unsigned y;
  unsigned z;
};

/** The first parameter of a kernel that is called once for the whole grid. */
struct Launch {
  Dim3 grid_dim;
  Dim3 block_dim;
  unsigned shared_bytes;
  int device;
  const cudaload_sim_launch* raw;  ///< The same launch for the C API.

  /** A global of the kernel's module, or null if it has none of that name. */
  template <typename T>
  [[nodiscard]] T* global(const char* symbol) const noexcept {
    return static_cast<T*>(cudaload_sim_global(raw, symbol));
  }
};

/** The first parameter of a kernel that is called for each thread, one after another. */
struct Thread : Launch {
  Dim3 block_idx;
  Dim3 thread_idx;

  /** `blockIdx.x * blockDim.x + threadIdx.x` */
  [[nodiscard]] std::size_t index() const noexcept {
    return std::size_t{block_idx.x} * block_dim.x + thread_idx.x;
  }
};

/** A kernel throws this to end with a sticky error. Other exceptions give a failed launch. */
struct Trap {
  CUresult code = CUDA_ERROR_LAUNCH_FAILED;
};

namespace detail {

template <typename Visit>
void sweep(Dim3& at, Dim3 size, Visit visit) {
  for (at.z = 0; at.z < size.z; ++at.z)
    for (at.y = 0; at.y < size.y; ++at.y)
      for (at.x = 0; at.x < size.x; ++at.x) visit();
}

template <typename First, typename... Parameters>
struct Kernel {
  static_assert(std::is_same_v<First, Launch> || std::is_same_v<First, Thread>,
                "a kernel's first parameter is a sim::Thread or a sim::Launch");
  static_assert((std::is_trivially_copyable_v<Parameters> && ...),
                "a kernel's arguments are copied as bytes");

  std::function<void(const First&, Parameters...)> body;

  template <std::size_t... i>
  void call(const cudaload_sim_launch& raw, std::index_sequence<i...> /*indices*/) const {
    Thread thread{{{raw.grid[0], raw.grid[1], raw.grid[2]},
                   {raw.block[0], raw.block[1], raw.block[2]},
                   raw.shared_bytes,
                   raw.device,
                   &raw},
                  {},
                  {}};
    const auto once = [&] { body(thread, *static_cast<const Parameters*>(raw.arguments[i])...); };
    if constexpr (std::is_same_v<First, Launch>) {
      once();
    } else {
      sweep(thread.block_idx, thread.grid_dim,
            [&] { sweep(thread.thread_idx, thread.block_dim, once); });
    }
  }

  static int run(const cudaload_sim_launch* raw, void* self) noexcept {
    try {
      static_cast<const Kernel*>(self)->call(*raw, std::index_sequence_for<Parameters...>{});
      return CUDA_SUCCESS;
    } catch (const Trap& trap) {
      return trap.code;
    } catch (...) {
      return CUDA_ERROR_LAUNCH_FAILED;
    }
  }
};

template <typename T>
constexpr cudaload_sim_parameter parameter{sizeof(T),  // NOLINT(bugprone-sizeof-expression)
                                           alignof(T), std::is_pointer_v<T> ? 1 : 0};

template <typename First, typename... Parameters>
void define_kernel(const char* symbol, std::function<void(First, Parameters...)> body) {
  using Own = Kernel<std::decay_t<First>, std::decay_t<Parameters>...>;
  const std::vector<cudaload_sim_parameter> list{parameter<std::decay_t<Parameters>>...};
  const cudaload_sim_kernel kernel{
      symbol, list.data(), list.size(), &Own::run, new Own{std::move(body)}, [](void* self) {
        delete static_cast<Own*>(self);
      }};
  check(cudaload_sim_define_kernel(&kernel));
}

}  // namespace detail

/** Makes a host function stand for the kernel of that name. It takes a Thread or a Launch, and
 *  then the kernel's own parameters:
 *  `define_kernel("twice", [](const Thread& thread, float* data) { data[thread.index()] *= 2; })`
 */
template <typename Function>
void define_kernel(const char* symbol, Function function) {
  detail::define_kernel(symbol, std::function(std::move(function)));
}

/** Gives each cubin and fatbin that is loaded later a zeroed global. PTX declares its own. */
inline void define_global(const char* symbol, std::size_t bytes) {
  detail::check(cudaload_sim_define_global(symbol, bytes));
}

/** Makes calls fail, as a cudaload_sim_fault describes. */
inline void fail(const cudaload_sim_fault& fault) { detail::check(cudaload_sim_fail(&fault)); }

/** Makes the `nth` call from now of that entry point fail, once. */
inline void fail(const char* entry_point, CUresult code, std::size_t nth = 1) {
  fail({entry_point, nth, 1, code, 0});
}

/** Makes every call of that entry point fail. */
inline void fail_always(const char* entry_point, CUresult code) {
  fail({entry_point, 1, 0, code, 0});
}

/** Makes the `nth` call from now fail, whichever entry point it is. */
inline void fail_call(std::size_t nth, CUresult code) { fail(nullptr, code, nth); }

/** Leaves room for only `bytes` more of all kinds of memory together. Freeing makes room. */
inline void limit_memory(std::size_t bytes) { detail::check(cudaload_sim_limit_memory(bytes)); }

/** Gives the device a sticky error, as a kernel that failed would. */
inline void raise_sticky(CUresult code = CUDA_ERROR_ILLEGAL_ADDRESS, int device = 0) {
  detail::check(cudaload_sim_raise_sticky(device, code));
}

/** Removes the faults and the memory limit. Only a reset of the simulator ends a sticky error. */
inline void clear_faults() { detail::check(cudaload_sim_clear_faults()); }

/** The number of calls of that entry point since the last reset, or of all that fail_call() counts.
 */
[[nodiscard]] inline std::size_t count_calls(const char* entry_point = nullptr) {
  std::size_t count = 0;
  detail::check(cudaload_sim_count_calls(entry_point, &count));
  return count;
}

/** Which rule a finding is about. <cudaload/sim.h> lists them. */
enum class Kind {
#define CUDALOAD_ENUMERATOR(constant, word) word = CUDALOAD_SIM_##constant,
  CUDALOAD_SIM_KINDS(CUDALOAD_ENUMERATOR)
#undef CUDALOAD_ENUMERATOR
};

/** The kind's word, such as "double_free". */
[[nodiscard]] constexpr const char* name(Kind kind) noexcept {
  switch (kind) {
#define CUDALOAD_CASE(constant, word) \
  case Kind::word: return #word;
    CUDALOAD_SIM_KINDS(CUDALOAD_CASE)
#undef CUDALOAD_CASE
  }
  return "unknown";
}

/** A broken rule. */
struct Finding {
  Kind kind;
  std::string call;     ///< The call that broke it; for a leak, the one that made the object.
  std::string message;  ///< One line that names the call and the object.
};

/** Writes the message, so that a test framework can show it. */
inline std::ostream& operator<<(std::ostream& out, const Finding& finding) {
  return out << finding.message;
}

/** Findings, oldest first. */
using Findings = std::vector<Finding>;

namespace detail {

inline void collect(const cudaload_sim_finding* finding, void* findings) {
  static_cast<Findings*>(findings)->push_back(
      {static_cast<Kind>(finding->kind), finding->call, finding->message});
}

}  // namespace detail

/** Returns the findings so far, and forgets them. */
inline Findings take_findings() {
  Findings findings;
  detail::check(cudaload_sim_take_findings(detail::collect, &findings));
  return findings;
}

/** Each object that is alive now, as a leak. */
[[nodiscard]] inline Findings leaks() {
  Findings findings;
  detail::check(cudaload_sim_list_leaks(detail::collect, &findings));
  return findings;
}

/** The result of fail_each_call(). */
struct Sweep {
  std::size_t failed_calls = 0;  ///< The number of runs in which a call failed.
  Findings findings;             ///< Leaks and other findings, each with the call that failed.
};

/** Runs `body` with its first call failing, again with its second, and so on until none is left.
 *  Exceptions are caught, and only that of the last run, in which nothing fails, is thrown again.
 *  See cudaload_sim_fail_each_call().
 */
template <typename Body>
[[nodiscard]] Sweep fail_each_call(Body body, CUresult code = CUDA_ERROR_OUT_OF_MEMORY) {
  struct Runs {
    Body& body;
    Sweep sweep;
    std::exception_ptr thrown;
  } runs{body, {}, {}};
  const auto run = [](void* user) {
    Runs& own = *static_cast<Runs*>(user);
    own.thrown = nullptr;
    try {
      static_cast<void>(own.body());
    } catch (...) {
      own.thrown = std::current_exception();
    }
  };
  const auto visit = [](const cudaload_sim_finding* finding, void* user) {
    detail::collect(finding, &static_cast<Runs*>(user)->sweep.findings);
  };
  detail::check(cudaload_sim_fail_each_call(run, code, visit, &runs, &runs.sweep.failed_calls));
  if (runs.thrown) std::rethrow_exception(runs.thrown);
  return std::move(runs.sweep);
}

}  // namespace sim
CUDALOAD_END_NAMESPACE
