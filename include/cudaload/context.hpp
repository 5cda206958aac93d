/** @file
 *  Contexts. As in the C API, resources are made in, and work is sent to, the thread's current
 *  context. Failures are reported as error.hpp says; owner.hpp has the rules for threads.
 */
#pragma once

#include <cudaload/device.hpp>
#include <cudaload/owner.hpp>

// NOLINTBEGIN(modernize-use-nodiscard): an action's result matters only if nothing is thrown.
CUDALOAD_BEGIN_NAMESPACE

/** A device's memory, in bytes. */
struct MemoryInfo {
  std::size_t free = 0;
  std::size_t total = 0;
};

/** The priorities that streams can have. The greatest priority is the lowest number. */
struct PriorityRange {
  int least = 0;
  int greatest = 0;
};

/** A context that someone else owns. Its operations work whether or not it is current. */
class ContextView : public HandleView<CUcontext> {
 public:
  using HandleView::HandleView;
  CUDALOAD_NO_VIEW_OF_TEMPORARY(ContextView);
  ContextView() = default;

  /** This thread's current context; false if there is none. */
  [[nodiscard]] static ContextView current() {
    CUcontext context = nullptr;
    CUDALOAD_CHECK(cuCtxGetCurrent(&context));
    return context;
  }
  /** Replaces this thread's current context for good. CurrentContext does it for a scope. */
  bool make_current() const { return CUDALOAD_CHECK(cuCtxSetCurrent(get())); }

  /** Waits for all of its work. */
  bool synchronize() const;
  /** Its device. */
  [[nodiscard]] Device device() const;
  /** Its `CU_CTX_*` flags. */
  [[nodiscard]] unsigned flags() const;
  /** Its device's free and total memory. */
  [[nodiscard]] MemoryInfo memory_info() const;
  /** The priorities that its streams can have. */
  [[nodiscard]] PriorityRange stream_priority_range() const;
  /** One of its limits, such as `CU_LIMIT_STACK_SIZE`. */
  [[nodiscard]] std::size_t limit(CUlimit which) const;
  /** Sets a limit. The driver may round the value. */
  bool set_limit(CUlimit which, std::size_t value) const;
  /** Its preferred split between L1 cache and shared memory. */
  [[nodiscard]] CUfunc_cache cache_config() const;
  /** Sets that preference. */
  bool set_cache_config(CUfunc_cache config) const;
};

/** A context together with the way to end it: what a Context adopts and releases. */
class ContextReference : public ContextView {
 public:
  ContextReference() = default;
  /** A context from `cuCtxCreate`. */
  ContextReference(CUcontext created) noexcept : ContextView(created) {}
  /** One count from `cuDevicePrimaryCtxRetain` on that device. */
  ContextReference(CUcontext primary, Device of) noexcept : ContextView(primary), primary_of_(of) {}
  CUDALOAD_NO_VIEW_OF_TEMPORARY(ContextReference);

  /** The device whose primary context this is; false for a created context. */
  [[nodiscard]] Device primary_of() const noexcept { return primary_of_; }

 private:
  Device primary_of_;
};

namespace detail {

struct ContextTraits : OwnerTraits<ContextReference> {
  static constexpr bool in_context = false;
  static constexpr const char* call = "cuCtxDestroy or cuDevicePrimaryCtxRelease";
  static ResourceKey key(const View& context) noexcept { return {context.get()}; }
  static CUresult destroy(const View& context) noexcept {
    return context.primary_of() ? cuDevicePrimaryCtxRelease(context.primary_of())
                                : cuCtxDestroy(context);
  }
};

}  // namespace detail

/** Owns a context. Making one does not change the thread's current context. */
class Context : public Owner<Context, detail::ContextTraits> {
 public:
  using Owner::Owner;

  /** The device's primary context, which cudart uses too. It is released, and never reset. */
  [[nodiscard]] static Context primary(Device device) {
    CUcontext context = nullptr;
    if (!CUDALOAD_CHECK(cuDevicePrimaryCtxRetain(&context, device))) return {};
    return adopt({context, device});
  }
  /** As primary(), after setting its `CU_CTX_*` flags for all of its users. */
  [[nodiscard]] static Context primary(Device device, unsigned flags) {
    return CUDALOAD_CHECK(cuDevicePrimaryCtxSetFlags(device, flags)) ? primary(device) : Context();
  }

  /** A new context with `CU_CTX_*` flags. By default it can map host memory. */
  [[nodiscard]] static Context create(Device device, unsigned flags = CU_CTX_MAP_HOST) {
    CUcontext raw = nullptr;
#if CUDA_VERSION >= 13000
    if (!CUDALOAD_CHECK(cuCtxCreate(&raw, nullptr, flags, device))) return {};
#else
    if (!CUDALOAD_CHECK(cuCtxCreate(&raw, flags, device))) return {};
#endif
    // The driver has pushed it. Destroying it, on either failure, pops it too.
    Context context = adopt(raw);
    if (!context || !CUDALOAD_CHECK(cuCtxPopCurrent(&raw))) return {};
    return context;
  }

  /** Destroys everything in the device's primary context, cudart's share too. Owners of those
   *  resources can then only be destroyed. Call primary() to use the device again. No other thread
   *  may use the context meanwhile.
   */
  static bool reset_primary(Device device) {
    const Context context = primary(device);
    if (!context || !CUDALOAD_CHECK(cuDevicePrimaryCtxReset(device))) return false;
    detail::note_reset(context);
    return true;
  }
};

/** Makes a context current on this thread for a scope, and keeps it alive that long. */
class [[nodiscard]] CurrentContext {
 public:
  /** Pushes the context, which may be a temporary owner or a raw handle. */
  explicit CurrentContext(const ContextView& context) { push(context); }
  /** Pushes the device's primary context. */
  explicit CurrentContext(Device device) {
    if (const Context context = Context::primary(device)) push(context);
  }
  /** The index 0 would be taken for a null context. Write `Device::at(0)`. */
  explicit CurrentContext(int) = delete;
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  /** Makes the previous context current again. Never throws; see take_error(). */
  ~CurrentContext() {
    detail::Failure failure;
    if (context_ != nullptr) failure.note(cuCtxPopCurrent(&context_), "cuCtxPopCurrent");
    detail::drop(record_, failure);
    failure.swallow();
  }

  /** False if it could not be made current, and nothing was thrown. */
  explicit operator bool() const noexcept { return context_ != nullptr; }
  /** The context. */
  [[nodiscard]] ContextView context() const noexcept { return context_; }

 private:
  void push(CUcontext context) {
    if (!CUDALOAD_CHECK(cuCtxPushCurrent(context))) return;
    context_ = context;
    record_ = detail::hold({context});
  }

  CUcontext context_ = nullptr;
  detail::Record* record_ = nullptr;
};

inline bool ContextView::synchronize() const {
  const CurrentContext scope(*this);
  return scope && CUDALOAD_CHECK(cuCtxSynchronize());
}

inline Device ContextView::device() const {
  const CurrentContext scope(*this);
  return scope ? Device::current() : Device();
}

inline unsigned ContextView::flags() const {
  unsigned value = 0;
  if (const CurrentContext scope{*this}) CUDALOAD_CHECK(cuCtxGetFlags(&value));
  return value;
}

inline MemoryInfo ContextView::memory_info() const {
  MemoryInfo info;
  if (const CurrentContext scope{*this}) CUDALOAD_CHECK(cuMemGetInfo(&info.free, &info.total));
  return info;
}

inline PriorityRange ContextView::stream_priority_range() const {
  PriorityRange range;
  if (const CurrentContext scope{*this})
    CUDALOAD_CHECK(cuCtxGetStreamPriorityRange(&range.least, &range.greatest));
  return range;
}

inline std::size_t ContextView::limit(CUlimit which) const {
  std::size_t value = 0;
  if (const CurrentContext scope{*this}) CUDALOAD_CHECK(cuCtxGetLimit(&value, which));
  return value;
}

inline bool ContextView::set_limit(CUlimit which, std::size_t value) const {
  const CurrentContext scope(*this);
  return scope && CUDALOAD_CHECK(cuCtxSetLimit(which, value),
                                 {"Limit ", static_cast<int>(which), ", value ", value, "."});
}

inline CUfunc_cache ContextView::cache_config() const {
  CUfunc_cache config = CU_FUNC_CACHE_PREFER_NONE;
  if (const CurrentContext scope{*this}) CUDALOAD_CHECK(cuCtxGetCacheConfig(&config));
  return config;
}

inline bool ContextView::set_cache_config(CUfunc_cache config) const {
  const CurrentContext scope(*this);
  return scope && CUDALOAD_CHECK(cuCtxSetCacheConfig(config));
}

CUDALOAD_END_NAMESPACE
// NOLINTEND(modernize-use-nodiscard)
