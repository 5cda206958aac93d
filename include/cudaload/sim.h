/** @file
 *  Controls the simulated driver from a test. Link `cudaload::sim` beside cudaload itself.
 *
 *  It needs no CUDA header. Every function is thread-safe and may be called before and after
 *  `main`. Result codes are `CUresult` values.
 */
#pragma once

#include <stddef.h>

#if !defined(CUDALOAD_BUILDING_SIM)
#define CUDALOAD_SIM_API
#elif defined(_WIN32)
#define CUDALOAD_SIM_API __declspec(dllexport)
#else
#define CUDALOAD_SIM_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** NULL on success, or else what is wrong. It lasts until the thread's next `cudaload_sim` call. */
typedef const char* cudaload_sim_error;

/** A simulated device. Members that are zero take their default. */
typedef struct cudaload_sim_device {
  const char* name;       /**< "cudaload simulated GPU" */
  size_t memory_bytes;    /**< 16 GiB */
  int major;              /**< With `minor`, the compute capability: 9.0 */
  int minor;              /**< See `major`. */
  const char* pci_bus_id; /**< "0000:01:00.0" for the first device, and so on */
  const char* uuid;       /**< 32 hexadecimal digits, with or without "GPU-" and dashes */
  size_t reserved[4];     /**< Room for later members; must be zero. */
} cudaload_sim_device;

/** Destroys every object and forgets all devices, kernels, faults, counts and findings, leaving
 *  one default device. It first waits for queued work. The driver stays loaded and initialized.
 */
CUDALOAD_SIM_API cudaload_sim_error cudaload_sim_reset(void);

/** Sets the driver's version, such as 11080. It cannot change once the driver is loaded. */
CUDALOAD_SIM_API cudaload_sim_error cudaload_sim_set_driver_version(int version);

/** Replaces the devices, which fails while a context is alive. With none, `cuInit` fails. */
CUDALOAD_SIM_API cudaload_sim_error cudaload_sim_set_devices(const cudaload_sim_device* devices,
                                                             size_t count);

/** Sets a device's answer for a `CUdevice_attribute`. */
CUDALOAD_SIM_API cudaload_sim_error cudaload_sim_set_attribute(int device, int attribute,
                                                               int value);

/** Sets whether `device` can reach the memory of `peer`, in that direction. At first all can. */
CUDALOAD_SIM_API cudaload_sim_error cudaload_sim_set_peer(int device, int peer, int possible);

/** A kernel's parameter. */
typedef struct cudaload_sim_parameter {
  size_t size;
  size_t alignment;
  int is_pointer; /**< If nonzero, the argument must be null or memory that the device can reach. */
} cudaload_sim_parameter;

/** A launch, as the host function that stands for the kernel sees it. */
typedef struct cudaload_sim_launch {
  unsigned grid[3];
  unsigned block[3];
  unsigned shared_bytes;
  int device;
  void* const* arguments; /**< The address of each. Device pointers are host addresses. */
  const void* module;     /**< For cudaload_sim_global(). */
} cudaload_sim_launch;

/** A host function that stands for a kernel. */
typedef struct cudaload_sim_kernel {
  const char* name; /**< As given to `cuModuleGetFunction`. */
  const cudaload_sim_parameter* parameters;
  size_t parameter_count;
  /** Does the work of the whole grid. A nonzero result becomes the device's sticky error. */
  int (*run)(const cudaload_sim_launch* launch, void* user);
  void* user;
  void (*dispose)(void* user); /**< May be NULL. Called once, also if the definition fails. */
} cudaload_sim_kernel;

/** Defines a kernel for every module, or replaces the one of that name. It runs instead of PTX. */
CUDALOAD_SIM_API cudaload_sim_error cudaload_sim_define_kernel(const cudaload_sim_kernel* kernel);

/** Gives each cubin and fatbin that is loaded later a zeroed global. PTX declares its own. */
CUDALOAD_SIM_API cudaload_sim_error cudaload_sim_define_global(const char* name, size_t bytes);

/** The address of a global in the module of a running kernel, or NULL if it has none. */
CUDALOAD_SIM_API void* cudaload_sim_global(const cudaload_sim_launch* launch, const char* name);

/** Sets how many threads run a kernel's blocks; 0 for one on each core. Results and findings do not
 *  depend on it. A reset restores the value of `CUDALOAD_SIM_THREADS`.
 */
CUDALOAD_SIM_API cudaload_sim_error cudaload_sim_set_threads(unsigned count);

/** Stops a kernel in which no block has ended for that many steps. A step is about one instruction
 *  of one warp. A reset restores the value of `CUDALOAD_SIM_STEPS`.
 */
CUDALOAD_SIM_API cudaload_sim_error cudaload_sim_limit_steps(unsigned long long steps);

/** Calls that are to fail. They return the code and do nothing else. */
typedef struct cudaload_sim_fault {
  /** An entry point, in all its variants. NULL for any call that needs `cuInit` first. */
  const char* name;
  size_t nth;   /**< The first of them to fail, counted from now: 1 is the next. */
  size_t times; /**< How many fail from there on; 0 for all. */
  int code;
  int sticky; /**< If nonzero, the code also becomes the current device's sticky error. */
} cudaload_sim_fault;

/** Adds a fault. */
CUDALOAD_SIM_API cudaload_sim_error cudaload_sim_fail(const cudaload_sim_fault* fault);

/** Leaves room for only `bytes` more of all kinds of memory together. Freeing makes room. */
CUDALOAD_SIM_API cudaload_sim_error cudaload_sim_limit_memory(size_t bytes);

/** Gives the device a sticky error, as a kernel that failed would. */
CUDALOAD_SIM_API cudaload_sim_error cudaload_sim_raise_sticky(int device, int code);

/** Removes the faults and the memory limit. Only a reset of the simulator ends a sticky error. */
CUDALOAD_SIM_API cudaload_sim_error cudaload_sim_clear_faults(void);

/** Counts the calls since the last reset. `name` is as in a fault. */
CUDALOAD_SIM_API cudaload_sim_error cudaload_sim_count_calls(const char* name, size_t* count);

/** The kinds of finding: X(constant, word). */
#define CUDALOAD_SIM_KINDS(X)             \
  X(OUT_OF_BOUNDS, out_of_bounds)         \
  X(DOUBLE_FREE, double_free)             \
  X(USE_AFTER_FREE, use_after_free)       \
  X(USE_AFTER_RESET, use_after_reset)     \
  X(NO_CONTEXT, no_context)               \
  X(WRONG_CONTEXT, wrong_context)         \
  X(NO_PEER_ACCESS, no_peer_access)       \
  X(INVALID_ARGUMENT, invalid_argument)   \
  X(FORBIDDEN_CALL, forbidden_call)       \
  X(LEAK, leak)                           \
  X(NO_KERNEL, no_kernel)                 \
  X(KERNEL_FAILED, kernel_failed)         \
  X(NOT_MODELLED, not_modelled)           \
  X(BAD_SETTING, bad_setting)             \
  X(MISALIGNED, misaligned)               \
  X(UNSET_VALUE, unset_value)             \
  X(RACE, race)                           \
  X(DIVERGENT_BARRIER, divergent_barrier) \
  X(DEADLOCK, deadlock)                   \
  X(STEP_LIMIT, step_limit)               \
  X(STREAM_RACE, stream_race)             \
  X(BAD_CAPTURE, bad_capture)

/** Which rule a finding is about. */
typedef enum cudaload_sim_kind {
#define CUDALOAD_ENUMERATOR(constant, word) CUDALOAD_SIM_##constant,
  CUDALOAD_SIM_KINDS(CUDALOAD_ENUMERATOR)
#undef CUDALOAD_ENUMERATOR
} cudaload_sim_kind;

/** A broken rule. The strings last until the visitor returns. */
typedef struct cudaload_sim_finding {
  cudaload_sim_kind kind;
  const char* call;    /**< The call that broke it; for a leak, the one that made the object. */
  const char* message; /**< One line that names the call and the object. */
} cudaload_sim_finding;

/** Receives one finding. */
typedef void (*cudaload_sim_visitor)(const cudaload_sim_finding* finding, void* user);

/** Visits the findings so far, oldest first, and forgets them. At most 10,000 are kept. */
CUDALOAD_SIM_API cudaload_sim_error cudaload_sim_take_findings(cudaload_sim_visitor visit,
                                                               void* user);

/** Visits each object that is alive now, as a leak. */
CUDALOAD_SIM_API cudaload_sim_error cudaload_sim_list_leaks(cudaload_sim_visitor visit, void* user);

/** Runs `body` with its first call failing, again with its second, and so on until none is left.
 *
 *  What a run leaves behind is visited as a leak and destroyed, unless the call that failed was
 *  the one to release it. The run's other findings are visited too, each with the call that failed.
 *
 *  @param code What the failing call returns.
 *  @param user Goes to `body` and to `visit`.
 *  @param failed_calls If not NULL, receives the number of runs in which a call failed.
 */
CUDALOAD_SIM_API cudaload_sim_error cudaload_sim_fail_each_call(void (*body)(void* user), int code,
                                                                cudaload_sim_visitor visit,
                                                                void* user, size_t* failed_calls);

#ifdef __cplusplus
}
#endif
