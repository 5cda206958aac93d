/** @file
 *  Contexts. As in the C API, resources are made in, and work is sent to, the thread's current
 *  context. Failures are reported as error.hpp says; owner.hpp has the rules for threads.
 */
#pragma once

#include <cudaload/detail/stream_use.hpp>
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
  CUDALOAD_HANDLE_VIEW(ContextView, CUcontext);

  /** This thread's current context; false if there is none. */
  [[nodiscard]] CUDALOAD_LOCAL static ContextView current(Caller caller = Caller::here()) {
    CUcontext context = nullptr;
    CUDALOAD_CALL(cuCtxGetCurrent(&context));
    return context;
  }
  /** Replaces this thread's current context for good. CurrentContext does it for a scope. */
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool make_current(Caller caller = Caller::here()) const& {
    return CUDALOAD_CALL(cuCtxSetCurrent(get()));
  }

  /** Waits for all of its work. */
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool synchronize(Caller caller = Caller::here()) const;
  /** Its device. */
  [[nodiscard]] CUDALOAD_LOCAL Device device(Caller caller = Caller::here()) const;
  /** Its `CU_CTX_*` flags. */
  [[nodiscard]] CUDALOAD_LOCAL unsigned flags(Caller caller = Caller::here()) const;
  /** Its device's free and total memory. */
  [[nodiscard]] CUDALOAD_LOCAL MemoryInfo memory_info(Caller caller = Caller::here()) const;
  /** The priorities that its streams can have. */
  [[nodiscard]] CUDALOAD_LOCAL PriorityRange
  stream_priority_range(Caller caller = Caller::here()) const;
  /** One of its limits, such as `CU_LIMIT_STACK_SIZE`. */
  [[nodiscard]] CUDALOAD_LOCAL std::size_t limit(CUlimit which,
                                                 Caller caller = Caller::here()) const;
  /** Sets a limit. The driver may round the value. */
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool set_limit(CUlimit which, std::size_t value,
                                                  Caller caller = Caller::here()) const;
  /** Its preferred split between L1 cache and shared memory. */
  [[nodiscard]] CUDALOAD_LOCAL CUfunc_cache cache_config(Caller caller = Caller::here()) const;
  /** Sets that preference. */
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool set_cache_config(CUfunc_cache config,
                                                         Caller caller = Caller::here()) const;
};

/** A context together with the way to end it: what a Context adopts and releases. */
class ContextReference : public ContextView {
 public:
  CUDALOAD_LOCAL ContextReference() = default;
  /** A context from `cuCtxCreate`. */
  CUDALOAD_LOCAL ContextReference(CUcontext created) noexcept : ContextView(created) {}
  /** One count from `cuDevicePrimaryCtxRetain` on that device. */
  CUDALOAD_LOCAL ContextReference(CUcontext primary, Device of) noexcept
      : ContextView(primary), primary_of_(of) {}
  CUDALOAD_NO_VIEW_OF_TEMPORARY(ContextReference);

  /** The device whose primary context this is; false for a created context. */
  [[nodiscard]] CUDALOAD_LOCAL Device primary_of() const noexcept { return primary_of_; }

 private:
  Device primary_of_;
};

namespace detail {

struct ContextTraits : BuiltInTraits<ContextReference, CUDALOAD_KIND_CONTEXT> {
  static constexpr bool in_context = false;
  CUDALOAD_LOCAL static void describe(const View& context, cudaload_resource_info& info) noexcept {
    BuiltInTraits::describe(context, info);
    if (!context.primary_of()) return;
    info.kind = CUDALOAD_KIND_PRIMARY_CONTEXT;
    info.number = static_cast<unsigned>(context.primary_of().get());
  }
};

}  // namespace detail

/** Owns a context. Making one does not change the thread's current context. */
class Context : public Owner<Context, detail::ContextTraits> {
 public:
  CUDALOAD_OWNER(Context);
  CUDALOAD_NOT_ON_TEMPORARY(Context, make_current, Caller caller = Caller::here());
  /** Owns nothing. */
  CUDALOAD_LOCAL Context() = default;

  /** The device's primary context, which cudart uses too. It is released, and never reset. */
  [[nodiscard]] CUDALOAD_LOCAL static Context primary(Device device,
                                                      Caller caller = Caller::here()) {
    CUcontext context = nullptr;
    if (!CUDALOAD_CALL(cuDevicePrimaryCtxRetain(&context, device))) return {};
    return adopt({context, device}, nullptr, {}, caller);
  }
  /** As primary(), after setting its `CU_CTX_*` flags for all of its users. */
  [[nodiscard]] CUDALOAD_LOCAL static Context primary(Device device, unsigned flags,
                                                      Caller caller = Caller::here()) {
    return CUDALOAD_CALL(cuDevicePrimaryCtxSetFlags(device, flags)) ? primary(device, caller)
                                                                    : Context();
  }

  /** A new context with `CU_CTX_*` flags. By default it can map host memory. */
  [[nodiscard]] CUDALOAD_LOCAL static Context create(Device device,
                                                     unsigned flags = CU_CTX_MAP_HOST,
                                                     Caller caller = Caller::here()) {
    CUcontext raw = nullptr;
#if CUDA_VERSION >= 13000
    if (!CUDALOAD_CALL(cuCtxCreate(&raw, nullptr, flags, device))) return {};
#else
    if (!CUDALOAD_CALL(cuCtxCreate(&raw, flags, device))) return {};
#endif
    // The driver has pushed it. Destroying it, on either failure, pops it too.
    Context context = adopt(raw, nullptr, {}, caller);
    if (!context || !CUDALOAD_CALL(cuCtxPopCurrent(&raw))) return {};
    return context;
  }

  /** Destroys everything in the device's primary context, cudart's share too. Owners of those
   *  resources can then only be destroyed. Call primary() to use the device again. No other thread
   *  may use the context meanwhile.
   */
  CUDALOAD_MUST_USE CUDALOAD_LOCAL static bool reset_primary(Device device,
                                                             Caller caller = Caller::here()) {
    const Context context = primary(device, caller);
    if (!context || !CUDALOAD_CALL(cuDevicePrimaryCtxReset(device))) return false;
    cudaload_context_was_reset(context.get());
    return true;
  }
};

/** Makes a context current on this thread for a scope, and keeps it alive that long. */
class [[nodiscard]] CurrentContext {
 public:
  /** Pushes the context, which may be a temporary owner or a raw handle. */
  CUDALOAD_LOCAL explicit CurrentContext(const ContextView& context, Caller caller = Caller::here())
      : caller_(caller) {
    push(context, caller);
  }
  /** Pushes the device's primary context. */
  CUDALOAD_LOCAL explicit CurrentContext(Device device, Caller caller = Caller::here())
      : caller_(caller) {
    if (const Context context = Context::primary(device, caller)) push(context, caller);
  }
  /** The index 0 would be taken for a null context. Write `Device::at(0)`. */
  explicit CurrentContext(int) = delete;
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  /** Makes the previous context current again. Never throws; see take_error(). */
  CUDALOAD_LOCAL ~CurrentContext() {
    detail::Failure failure{};
    if (context_ != nullptr) failure.note(cuCtxPopCurrent(&context_), "cuCtxPopCurrent");
    cudaload_failure dropped{};
    if (held_ != nullptr) cudaload_context_drop(held_, &dropped);
    failure.note(dropped.result, dropped.call);
    failure.swallow(caller_);
  }

  /** False if it could not be made current, and nothing was thrown. */
  CUDALOAD_LOCAL explicit operator bool() const noexcept { return context_ != nullptr; }
  /** The context. */
  [[nodiscard]] CUDALOAD_LOCAL ContextView context() const noexcept { return context_; }

 private:
  CUDALOAD_LOCAL void push(CUcontext context, Caller caller) {
    if (!CUDALOAD_CALL(cuCtxPushCurrent(context))) return;
    context_ = context;
    held_ = cudaload_context_hold(context);
  }

  CUcontext context_ = nullptr;
  cudaload_resource* held_ = nullptr;
  Caller caller_;
};

inline bool ContextView::synchronize(Caller caller) const {
  const CurrentContext scope(*this, caller);
  cudaload_capture_catch_up();
  return scope &&
         detail::StreamUse<false>(CU_STREAM_LEGACY, detail::Waits::no, "synchronize", caller) &&
         CUDALOAD_CALL(cuCtxSynchronize());
}

inline Device ContextView::device(Caller caller) const {
  const CurrentContext scope(*this, caller);
  return scope ? Device::current(caller) : Device();
}

inline unsigned ContextView::flags(Caller caller) const {
  unsigned value = 0;
  if (const CurrentContext scope{*this, caller}) CUDALOAD_CALL(cuCtxGetFlags(&value));
  return value;
}

inline MemoryInfo ContextView::memory_info(Caller caller) const {
  MemoryInfo info{};
  if (const CurrentContext scope{*this, caller})
    CUDALOAD_CALL(cuMemGetInfo(&info.free, &info.total));
  return info;
}

inline PriorityRange ContextView::stream_priority_range(Caller caller) const {
  PriorityRange range{};
  if (const CurrentContext scope{*this, caller})
    CUDALOAD_CALL(cuCtxGetStreamPriorityRange(&range.least, &range.greatest));
  return range;
}

inline std::size_t ContextView::limit(CUlimit which, Caller caller) const {
  std::size_t value = 0;
  if (const CurrentContext scope{*this, caller}) CUDALOAD_CALL(cuCtxGetLimit(&value, which));
  return value;
}

inline bool ContextView::set_limit(CUlimit which, std::size_t value, Caller caller) const {
  const CurrentContext scope(*this, caller);
  return scope && CUDALOAD_CALL(cuCtxSetLimit(which, value),
                                {"Limit ", static_cast<int>(which), ", value ", value, "."});
}

inline CUfunc_cache ContextView::cache_config(Caller caller) const {
  CUfunc_cache config = CU_FUNC_CACHE_PREFER_NONE;
  if (const CurrentContext scope{*this, caller}) CUDALOAD_CALL(cuCtxGetCacheConfig(&config));
  return config;
}

inline bool ContextView::set_cache_config(CUfunc_cache config, Caller caller) const {
  const CurrentContext scope(*this, caller);
  return scope && CUDALOAD_CALL(cuCtxSetCacheConfig(config));
}

CUDALOAD_END_NAMESPACE
// NOLINTEND(modernize-use-nodiscard)
