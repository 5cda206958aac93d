/** @file
 *  The loader's C++ API. Nothing here throws or prints, and all of it is thread-safe. Every string
 *  stays valid for the life of the process.
 */
#pragma once

#if __cplusplus < 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#error "cudaload's C++ headers need C++17. <cudaload/cudaload.h> works with any standard."
#endif

#include <cuda.h>
#include <cudaload/cudaload.h>

#include <cstddef>
#include <cudaload/detail/namespace.hpp>
#include <string_view>

/** Whether this source file's `cu*` calls use the per-thread default stream. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define CUDALOAD_PER_THREAD_STREAM true
#else
#define CUDALOAD_PER_THREAD_STREAM false
#endif

// X11/Xlib.h defines this as a macro.
#pragma push_macro("Status")
#undef Status

CUDALOAD_BEGIN_NAMESPACE

/** Why CUDA is not usable, or `ok`. <cudaload/reasons.h> lists them. */
enum class Reason {
#define CUDALOAD_ENUMERATOR(constant, word) word = CUDALOAD_REASON_##constant,
  CUDALOAD_REASONS(CUDALOAD_ENUMERATOR)
#undef CUDALOAD_ENUMERATOR
};

/** What a call to an entry point reaches: an error, the driver's function, or an older one. */
enum class State {
  missing = CUDALOAD_STATE_MISSING,
  native = CUDALOAD_STATE_NATIVE,
  adapted = CUDALOAD_STATE_ADAPTED,
};

/** The NVIDIA libraries that cudaload stands in for. */
enum class Library {
  cuda = CUDALOAD_LIBRARY_CUDA,
  video_decode = CUDALOAD_LIBRARY_VIDEO_DECODE,
  video_encode = CUDALOAD_LIBRARY_VIDEO_ENCODE,
  nvml = CUDALOAD_LIBRARY_NVML,
  nvrtc = CUDALOAD_LIBRARY_NVRTC,
  nvjitlink = CUDALOAD_LIBRARY_NVJITLINK,
};

/** The reason's stable word, such as "no_driver". */
[[nodiscard]] CUDALOAD_LOCAL inline const char* name(Reason reason) noexcept {
  return cudaload_reason_name(static_cast<cudaload_reason>(reason));
}

/** "missing", "native" or "adapted". */
[[nodiscard]] CUDALOAD_LOCAL constexpr const char* name(State state) noexcept {
  if (state == State::missing) return "missing";
  return state == State::native ? "native" : "adapted";
}

/** The enumerator's own name, such as "nvml". */
[[nodiscard]] CUDALOAD_LOCAL constexpr const char* name(Library library) noexcept {
  switch (library) {
    case Library::cuda: return "cuda";
    case Library::video_decode: return "video_decode";
    case Library::video_encode: return "video_encode";
    case Library::nvml: return "nvml";
    case Library::nvrtc: return "nvrtc";
    case Library::nvjitlink: return "nvjitlink";
  }
  return "unknown";
}

/** One exported symbol. */
struct EntryPoint {
  const char* name = "";    ///< The base name, such as "cuMemAlloc".
  const char* symbol = "";  ///< The exact name, such as "cuMemAlloc_v2".
  int since = 0;            ///< The oldest CUDA that has it; 0 if none is known to lack it.
  int adapted_since = 0;    ///< The oldest that serves it, with an adapter if there is one.
  State state = State::missing;
  Library library = Library::cuda;
};

/** A file that the search came across. */
struct Attempt {
  const char* path;
  Reason reason;  ///< Why it was passed over, or `ok` if it is in use.
  const char* message;
};

/** A read-only sequence whose items are made on demand. */
template <typename Item>
class List {
 public:
  using Getter = Item (*)(const cudaload_status*, std::size_t);

  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Item;
    using difference_type = std::ptrdiff_t;
    using pointer = const Item*;
    using reference = Item;

    CUDALOAD_LOCAL Iterator() = default;
    CUDALOAD_LOCAL Iterator(const List& list, std::size_t index) noexcept
        : status_(list.status_), get_(list.get_), index_(index) {}

    CUDALOAD_LOCAL Item operator*() const noexcept { return get_(status_, index_); }
    CUDALOAD_LOCAL pointer operator->() const noexcept { return &(item_ = **this); }
    CUDALOAD_LOCAL Iterator& operator++() noexcept {
      ++index_;
      return *this;
    }
    CUDALOAD_LOCAL Iterator operator++(int) noexcept {
      Iterator before = *this;
      ++index_;
      return before;
    }
    CUDALOAD_LOCAL bool operator==(const Iterator& other) const noexcept {
      return index_ == other.index_;
    }
    CUDALOAD_LOCAL bool operator!=(const Iterator& other) const noexcept {
      return index_ != other.index_;
    }

   private:
    const cudaload_status* status_ = nullptr;
    Getter get_ = nullptr;
    std::size_t index_ = 0;
    mutable Item item_{};
  };

  CUDALOAD_LOCAL List(const cudaload_status* status, std::size_t size, Getter get) noexcept
      : status_(status), size_(size), get_(get) {}

  [[nodiscard]] CUDALOAD_LOCAL std::size_t size() const noexcept { return size_; }
  [[nodiscard]] CUDALOAD_LOCAL bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] CUDALOAD_LOCAL Iterator begin() const noexcept { return {*this, 0}; }
  [[nodiscard]] CUDALOAD_LOCAL Iterator end() const noexcept { return {*this, size_}; }

 private:
  const cudaload_status* status_;
  std::size_t size_;
  Getter get_;
};

namespace detail {

/** What a function of the C API writes after those arguments, or an empty one if it gives zero. */
template <typename Describe, typename... Arguments>
CUDALOAD_LOCAL EntryPoint described_by(Describe describe, Arguments... arguments) noexcept {
  cudaload_entry_point entry{};
  if (describe(arguments..., &entry) == 0) return {};
  return {entry.name,
          entry.symbol,
          entry.since,
          entry.adapted_since,
          static_cast<State>(entry.state),
          static_cast<Library>(entry.library)};
}

CUDALOAD_LOCAL inline List<EntryPoint> entry_points(const cudaload_status* status) noexcept {
  return {status, cudaload_entry_point_count(status),
          [](const cudaload_status* of, std::size_t index) {
            return described_by(cudaload_entry_point_at, of, index);
          }};
}

}  // namespace detail

/** The result of init() or load(). It is the size of a pointer, and free to copy or drop. */
class Status {
 public:
  CUDALOAD_LOCAL explicit Status(const cudaload_status& status) noexcept : status_(&status) {}

  /** Whether CUDA is usable. After load(): whether a driver that meets the options is loaded. */
  [[nodiscard]] CUDALOAD_LOCAL bool usable() const noexcept { return status_->usable != 0; }
  /** The same as usable(). */
  CUDALOAD_LOCAL explicit operator bool() const noexcept { return usable(); }
  /** Why it is not usable, as a value to act on. */
  [[nodiscard]] CUDALOAD_LOCAL Reason reason() const noexcept {
    return static_cast<Reason>(status_->reason);
  }
  /** One line for a person: what happened, the evidence and the fix. */
  [[nodiscard]] CUDALOAD_LOCAL const char* message() const noexcept { return status_->message; }
  /** What `cuInit` returned if it failed, or else `CUDA_SUCCESS`. */
  [[nodiscard]] CUDALOAD_LOCAL CUresult init_result() const noexcept {
    return static_cast<CUresult>(status_->init_result);
  }

  /** The version that gives base names their meaning. */
  [[nodiscard]] CUDALOAD_LOCAL int api_version() const noexcept { return status_->api_version; }
  /** The loaded library's file, or "". */
  [[nodiscard]] CUDALOAD_LOCAL const char* driver_path() const noexcept {
    return status_->driver_path;
  }
  /** Such as "580.95.05", or "" if that is not known. */
  [[nodiscard]] CUDALOAD_LOCAL const char* driver_release() const noexcept {
    return status_->driver_release;
  }
  /** The newest CUDA that the driver serves, such as 13020, or 0 with no driver. */
  [[nodiscard]] CUDALOAD_LOCAL int driver_version() const noexcept {
    return status_->driver_version;
  }
  /** The newest version of its own interface that the library serves, such as 12020 for NVENC API
   *  12.2, or 0 if it has none.
   */
  [[nodiscard]] CUDALOAD_LOCAL int library_version() const noexcept {
    return status_->library_version;
  }
  /** Whether this is cudaload's simulated driver. */
  [[nodiscard]] CUDALOAD_LOCAL bool simulated() const noexcept { return status_->simulated != 0; }

  /** The entry point of that base or exact name (see cudaload_find()). An unknown name gives a
   *  missing one whose names are empty.
   */
  [[nodiscard]] CUDALOAD_LOCAL EntryPoint entry_point(std::string_view name) const noexcept {
    return detail::described_by(cudaload_find, status_, name.data(), name.size());
  }
  /** Whether that entry point is native or adapted. */
  [[nodiscard]] CUDALOAD_LOCAL bool has(std::string_view name) const noexcept {
    return cudaload_state_of(status_, name.data(), name.size()) != CUDALOAD_STATE_MISSING;
  }
  /** Every entry point of the library. */
  [[nodiscard]] CUDALOAD_LOCAL List<EntryPoint> entry_points() const noexcept {
    return detail::entry_points(status_);
  }
  /** The files that the search came across, in order. */
  [[nodiscard]] CUDALOAD_LOCAL List<Attempt> attempts() const noexcept {
    return {status_, status_->attempt_count, [](const cudaload_status* of, std::size_t index) {
              const cudaload_attempt& attempt = of->attempts[index];
              return Attempt{attempt.path, static_cast<Reason>(attempt.reason), attempt.message};
            }};
  }

  /** The same result for the C API. */
  [[nodiscard]] CUDALOAD_LOCAL const cudaload_status* get() const noexcept { return status_; }

 private:
  const cudaload_status* status_;
};

/** The same, under a name that a file can use after X11/Xlib.h has made `Status` a macro. */
using LoadStatus = Status;

/** Optional demands of init() and load(). */
struct Options {
  /** A path, "none" or "sim". It takes precedence over `CUDALOAD_DRIVER`. */
  const char* driver = nullptr;
  /** Entry points, separated by commas or spaces, that must be native or adapted. */
  const char* required = nullptr;
  /** The oldest driver to accept, such as 12020. */
  int minimum_driver_version = 0;
  /** The library to report on. The video libraries load the CUDA driver first. */
  Library library = Library::cuda;
  /** For NVML, NVRTC or nvJitLink: its file, its folder or "none". */
  const char* file = nullptr;
  /** The oldest version of that library to accept, such as 12040 for NVRTC 12.4. */
  int minimum_library_version = 0;
};

namespace detail {

CUDALOAD_LOCAL inline cudaload_options convert(const Options& options,
                                               bool per_thread_stream) noexcept {
  return {options.driver,
          options.required,
          options.minimum_driver_version,
          per_thread_stream ? 1 : 0,
          static_cast<cudaload_library>(options.library),
          static_cast<std::size_t>(options.minimum_library_version),
          options.file,
          {}};
}

}  // namespace detail

/** Loads the driver and calls `cuInit`.
 *
 *  @param version The CUDA version that the caller is written for. It decides what base names mean
 *                 in queries. An older driver is no error unless the options make it one.
 *  @param options Further demands.
 *  @param per_thread_stream Whether base names mean the per-thread default stream's variants.
 */
CUDALOAD_LOCAL inline Status init(int version = CUDA_VERSION, const Options& options = {},
                                  bool per_thread_stream = CUDALOAD_PER_THREAD_STREAM) noexcept {
  const cudaload_options converted = detail::convert(options, per_thread_stream);
  return Status(*cudaload_init(version, &converted));
}

/** As init(), but stops before `cuInit`, so that a forked child can still use CUDA. */
CUDALOAD_LOCAL inline Status load(int version = CUDA_VERSION, const Options& options = {},
                                  bool per_thread_stream = CUDALOAD_PER_THREAD_STREAM) noexcept {
  const cudaload_options converted = detail::convert(options, per_thread_stream);
  return Status(*cudaload_load(version, &converted));
}

/** As load(), for a library such as `Library::nvrtc`. */
CUDALOAD_LOCAL inline Status load(Library library) noexcept {
  Options options;
  options.library = library;
  return load(CUDA_VERSION, options);
}

/** Every entry point of the driver and the video libraries, all as missing. It loads nothing. */
[[nodiscard]] CUDALOAD_LOCAL inline List<EntryPoint> catalog() noexcept {
  return detail::entry_points(nullptr);
}

/** As catalog(), followed by the entry points of NVML, NVRTC and nvJitLink. */
[[nodiscard]] CUDALOAD_LOCAL inline List<EntryPoint> full_catalog() noexcept {
  return {nullptr, cudaload_full_catalog_size(), [](const cudaload_status*, std::size_t index) {
            return detail::described_by(cudaload_full_catalog_at, index);
          }};
}

/** Whether there is a GPU: certainly not, only init() can tell, or one that may be opened. */
enum class Presence { no = CUDALOAD_GPU_NO, maybe = CUDALOAD_GPU_MAYBE, yes = CUDALOAD_GPU_YES };

/** The result of probe(). */
struct Probe {
  Presence presence;
  const char* message;  ///< The evidence.

  /** False only if init() would fail. */
  CUDALOAD_LOCAL explicit operator bool() const noexcept { return presence != Presence::no; }
};

/** Tells whether there is a GPU, without loading the driver. Safe before `fork`. */
[[nodiscard]] CUDALOAD_LOCAL inline Probe probe() noexcept {
  const char* message = "";
  const auto presence = static_cast<Presence>(cudaload_probe(&message));
  return {presence, message};
}

/** Sends the log to `callback`, which must not throw; null removes it. See cudaload_set_log(). */
CUDALOAD_LOCAL inline void set_log(cudaload_log_callback callback, void* user = nullptr) noexcept {
  cudaload_set_log(callback, user);
}

CUDALOAD_END_NAMESPACE

#pragma pop_macro("Status")
