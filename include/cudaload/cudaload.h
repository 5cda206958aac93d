/** @file
 *  The loader's C API. It needs no CUDA header.
 *
 *  Every function is thread-safe and may be called before and after `main`. Every pointer that
 *  one returns stays valid for the life of the process, so there is nothing to free. Versions are
 *  written as `CUDA_VERSION` is: 12020 is CUDA 12.2.
 */
#pragma once

#include <cudaload/generated/catalog_version.h>
#include <cudaload/reasons.h>
#include <stddef.h>

#if !defined(CUDALOAD_BUILDING_SHARED)
#define CUDALOAD_API
#elif defined(_WIN32)
#define CUDALOAD_API __declspec(dllexport)
#else
#define CUDALOAD_API __attribute__((visibility("default")))
#endif

/* Keeps an inline function from being shared between modules, each of which may have its own
 * static copy of cudaload. */
#ifdef __ELF__
#define CUDALOAD_LOCAL __attribute__((visibility("hidden")))
#else
#define CUDALOAD_LOCAL
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** The NVIDIA libraries that cudaload stands in for. Each loads on first use. */
typedef enum cudaload_library {
  CUDALOAD_LIBRARY_CUDA,         /**< libcuda: the driver API and graphics interop */
  CUDALOAD_LIBRARY_VIDEO_DECODE, /**< libnvcuvid */
  CUDALOAD_LIBRARY_VIDEO_ENCODE, /**< libnvidia-encode */
  CUDALOAD_LIBRARY_NVML,         /**< libnvidia-ml */
  CUDALOAD_LIBRARY_NVRTC,        /**< libnvrtc */
  CUDALOAD_LIBRARY_NVJITLINK     /**< libnvJitLink */
} cudaload_library;

/** What a call to an entry point reaches. */
typedef enum cudaload_state {
  CUDALOAD_STATE_MISSING, /**< Nothing: the call returns an error. */
  CUDALOAD_STATE_NATIVE,  /**< The driver's own function. */
  CUDALOAD_STATE_ADAPTED  /**< An older function, for the arguments that it can serve. */
} cudaload_state;

/** The answer of cudaload_probe(). */
typedef enum cudaload_presence {
  CUDALOAD_GPU_NO,    /**< cudaload_init() would fail. */
  CUDALOAD_GPU_MAYBE, /**< Only cudaload_init() can tell. */
  CUDALOAD_GPU_YES    /**< There is a driver and a GPU that this process may open. */
} cudaload_presence;

/** Optional demands. Start from `cudaload_options options = {0};`. */
typedef struct cudaload_options {
  /** A path, "none" or "sim". It takes precedence over `CUDALOAD_DRIVER`. */
  const char* driver;
  /** Entry points, separated by commas or spaces, that must be native or adapted. */
  const char* required;
  /** The oldest driver to accept. */
  int minimum_driver_version;
  /** Nonzero if base names mean the variants for the per-thread default stream. */
  int per_thread_stream;
  /** The library to report on. The video libraries load the CUDA driver first. */
  cudaload_library library;
  /** The oldest version of that library's own interface to accept, such as 12020 for the encoder
   *  of NVENC API 12.2. The decoder's library and NVML have no version. */
  size_t minimum_library_version;
  /** For NVML, NVRTC or nvJitLink: its file, its folder or "none". It takes precedence over
   *  `CUDALOAD_NVML`, `CUDALOAD_NVRTC` or `CUDALOAD_NVJITLINK`. */
  const char* file;
  /** Room for later options. Anything but zero is refused. */
  size_t reserved[4];
} cudaload_options;

/** A file that the search came across. */
typedef struct cudaload_attempt {
  const char* path;
  cudaload_reason reason; /**< Why it was passed over, or `CUDALOAD_REASON_OK` if it is in use. */
  const char* message;
} cudaload_attempt;

/** The result of cudaload_init() or cudaload_load(). Later releases add members at the end. */
typedef struct cudaload_status {
  int usable;
  cudaload_reason reason;
  const char* message;        /**< One line: what happened, the evidence and the fix. */
  int init_result;            /**< The result of `cuInit` or `nvmlInit` if it failed, or else 0. */
  int api_version;            /**< The version that gives base names their meaning. */
  int per_thread_stream;      /**< As in the options. */
  cudaload_library library;   /**< As in the options. */
  const char* driver_path;    /**< The loaded library's file, or "". */
  const char* driver_release; /**< Such as "580.95.05", or "" if that is not known. */
  int driver_version;         /**< The newest CUDA that the driver serves, or 0. */
  int simulated;              /**< Nonzero for cudaload's simulated driver. */
  const cudaload_attempt* attempts;
  size_t attempt_count;
  int library_version; /**< The newest version of its own interface that the library serves, or 0.
                        */
} cudaload_status;

/** One exported symbol. */
typedef struct cudaload_entry_point {
  const char* name;   /**< The base name, such as "cuMemAlloc". */
  const char* symbol; /**< The exact name, such as "cuMemAlloc_v2". */
  int since;          /**< The oldest CUDA that has it; 0 if none is known to lack it. */
  int adapted_since;  /**< The oldest that serves it, with an adapter if there is one. */
  cudaload_state state;
  cudaload_library library;
} cudaload_entry_point;

/** Loads the driver and calls `cuInit`. Never returns NULL. For NVML it loads that and calls
 *  `nvmlInit` instead, and for NVRTC and nvJitLink it is the same as cudaload_load().
 *
 *  @param version The `CUDA_VERSION` that the caller is written for, or 0 for the newest. An older
 *                 driver is no error unless the options make it one.
 *  @param options May be NULL.
 *
 *  If no driver is loaded, each call searches again.
 */
CUDALOAD_API const cudaload_status* cudaload_init(int version, const cudaload_options* options);

/** As cudaload_init(), but stops before `cuInit`, so that a forked child can still use CUDA. */
CUDALOAD_API const cudaload_status* cudaload_load(int version, const cudaload_options* options);

/** Tells whether there is a GPU, without loading the driver. Safe before `fork`.
 *
 *  @param evidence If not NULL, receives a sentence that says why.
 */
CUDALOAD_API cudaload_presence cudaload_probe(const char** evidence);

/** Nonzero if the entry point is native or adapted. Names are as for cudaload_find(). */
CUDALOAD_API int cudaload_has(const cudaload_status* status, const char* name);

/** The state alone, for a name of `length` bytes. An unknown name is missing. */
CUDALOAD_API cudaload_state cudaload_state_of(const cudaload_status* status, const char* name,
                                              size_t length);

/** Describes the entry point that the first `length` bytes of `name` mean. Zero if none does.
 *
 *  A base name means the variant that a `cuda.h` of the status's version calls. A name with a
 *  suffix means that symbol, and `_v1` the symbol without one. Case and surrounding spaces do not
 *  matter. The name of another library's function loads that library.
 */
CUDALOAD_API int cudaload_find(const cudaload_status* status, const char* name, size_t length,
                               cudaload_entry_point* entry);

/** How many entry points the status's library has. With NULL: the driver and video libraries. */
CUDALOAD_API size_t cudaload_entry_point_count(const cudaload_status* status);

/** Describes one of them. Zero if `index` is past the end. With NULL, every state is missing. */
CUDALOAD_API int cudaload_entry_point_at(const cudaload_status* status, size_t index,
                                         cudaload_entry_point* entry);

/** How many entry points there are, with those of NVML, NVRTC and nvJitLink. */
CUDALOAD_API size_t cudaload_full_catalog_size(void);

/** Describes one of them, as missing. Zero if `index` is past the end. It loads nothing. */
CUDALOAD_API int cudaload_full_catalog_at(size_t index, cudaload_entry_point* entry);

/** The function that has exactly this name in the driver, a video library, NVML, NVRTC or
 *  nvJitLink, as `dlsym` would give it, or an adapter for it. It loads that library. NULL if the
 *  library or the function is missing, and `cudaload_explain(-1)` then says why.
 */
CUDALOAD_API void* cudaload_symbol(const char* symbol);

/** Finds, vets and opens any of NVIDIA's libraries. NULL if no file is usable.
 *
 *  @param name A short name in any letter case, such as "cublas", "nccl", "cufile" or "optix"; a
 *              file's name, such as "libcublas.so.12"; or a path.
 *  @param status If not NULL, receives the file, the reason, and the files that were passed over.
 *                For a library with no stand-in, its other members mean nothing.
 *  @return A handle of its own, as from `dlopen` or `LoadLibrary`. It need not be closed.
 */
CUDALOAD_API void* cudaload_open(const char* name, const cudaload_status** status);

/** A function of a library that cudaload_open() gave, or NULL. The handle may be NULL. */
CUDALOAD_API void* cudaload_symbol_in(void* library, const char* symbol);

/** Loads the driver and returns the dispatch table, which <cudaload/table.h> defines. */
CUDALOAD_API const struct cudaload_table* cudaload_get_table(void);

/** The same for a caller whose table has `size` bytes; <cudaload/table.h> passes that. Members that
 *  are newer than this library return `CUDA_ERROR_NOT_SUPPORTED`, and cudaload_explain() and
 *  the log say why. NULL for more than 8,192 members.
 */
CUDALOAD_API const struct cudaload_table* cudaload_get_table_of_size(size_t size);

/** The size in bytes of the table that this library knows. */
CUDALOAD_API size_t cudaload_table_size(void);

/** The loader's diagnosis of the code that this thread's last call returned: a missing driver or
 *  entry point, a failed `cuInit`, a module that does not suit the GPU or the driver, a GPU that is
 *  taken, or an NVENC header that is too new. NULL if it has nothing to add.
 */
CUDALOAD_API const char* cudaload_explain(int result);

/** As cudaload_explain(), for a result of any library. Their codes overlap the driver's. */
CUDALOAD_API const char* cudaload_explain_in(cudaload_library library, int result);

/** The name of a library's result, such as "NVML_ERROR_NOT_FOUND". It needs no library. NULL if
 *  cudaload does not know the code, and for the encoder.
 */
CUDALOAD_API const char* cudaload_result_name(cudaload_library library, int result);

/** Receives one line of the log, without a line break, possibly on several threads at once. */
typedef void (*cudaload_log_callback)(const char* line, void* user);

/** Sends the log to `callback`, whatever `CUDALOAD_LOG` says; NULL removes it. On return, the
 *  previous callback is not running on another thread and will not be called again.
 */
CUDALOAD_API void cudaload_set_log(cudaload_log_callback callback, void* user);

/** The reason's stable word, such as "no_driver"; "unknown" for any other value. */
CUDALOAD_API const char* cudaload_reason_name(cudaload_reason reason);

/** Reads "12", "12.2", "12.2.1" or "12020" as a version. Zero if the text is none. */
CUDALOAD_API int cudaload_parse_version(const char* text);

#ifdef __cplusplus
}
#endif
