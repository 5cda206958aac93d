/** @file
 *  Ownership, written once for every kind of handle.
 *
 *  A *view* is a copyable handle with the resource's operations. An *owner* is a move-only view
 *  that destroys the resource. Both are as thread-safe as the driver's calls on the handle, except
 *  that moving, closing or releasing an owner must not overlap another use of that owner.
 */
#pragma once

#include <cudaload/detail/disposal.hpp>
#include <cudaload/error.hpp>

/** In a view's class: makes it a compile error to keep a view of a temporary owner. */
#define CUDALOAD_NO_VIEW_OF_TEMPORARY(View)                      \
  template <typename AnyOwner, typename AnyTraits>               \
  View(const ::cudaload::Owner<AnyOwner, AnyTraits>&&) = delete; \
  template <typename AnyOwner, typename AnyTraits>               \
  View& operator=(const ::cudaload::Owner<AnyOwner, AnyTraits>&&) = delete

CUDALOAD_BEGIN_NAMESPACE

template <typename Self, typename Traits>
class Owner;

/** The type of no_handle. */
struct NoHandle {
  explicit NoHandle() = default;
};
/** Constructs any owner as empty, without calling the driver: `Stream later(no_handle)`. */
inline constexpr NoHandle no_handle{};

/** A view of one handle. It converts to and from the raw handle, and compares as that does. */
template <typename Raw>
class HandleView {
 public:
  /** A null handle. */
  HandleView() = default;
  /** Refers to `raw`, which stays the caller's. */
  constexpr HandleView(Raw raw) noexcept : raw_(raw) {}
  CUDALOAD_NO_VIEW_OF_TEMPORARY(HandleView);

  /** The raw handle. */
  [[nodiscard]] constexpr Raw get() const noexcept { return raw_; }
  /** The raw handle. */
  constexpr operator Raw() const& noexcept { return raw_; }
  /** Whether the handle is not null. */
  constexpr explicit operator bool() const noexcept { return raw_ != Raw{}; }

 private:
  Raw raw_{};
};

/** The defaults for an Owner's traits. Derive from it, and add the call that destroys:
 *
 *      struct EventTraits : OwnerTraits<HandleView<CUevent>> {
 *        static constexpr const char* call = "cuEventDestroy";
 *        static CUresult destroy(const View& event) noexcept { return cuEventDestroy(event); }
 *      };
 *      struct MyEvent : Owner<MyEvent, EventTraits> { using Owner::Owner; };
 *
 *  The view must be copyable, have `get()`, and be false when default-constructed.
 */
template <typename ViewType>
struct OwnerTraits {
  using View = ViewType;
  /** Whether the resource belongs to a context, which is then kept alive and made current. */
  static constexpr bool in_context = true;
  /** The key under which other resources can name this one as their parent; by default none. */
  static ResourceKey key(const View& /*view*/) noexcept { return {}; }
  /** Called instead of `destroy` if the context was reset or destroyed behind the owner's back. */
  static CUresult destroy_orphan(const View& /*view*/) noexcept { return CUDA_SUCCESS; }
};

/** Owns one resource. `Self` derives from this class and inherits its constructors.
 *
 *  The destructor never throws; see take_error(). It works on any thread, and leaves the thread's
 *  current context as it was. A context or parent whose owner ends first is destroyed after the
 *  last resource that needs it.
 */
template <typename Self, typename Traits>
class Owner : public Traits::View {
 public:
  /** The non-owning type, which an owner can be passed as. */
  using View = typename Traits::View;

  /** Owns nothing. */
  Owner() = default;
  /** Owns nothing. */
  explicit Owner(NoHandle /*tag*/) noexcept {}
  /** Leaves `other` empty. */
  Owner(Owner&& other) noexcept : View() { swap(other); }
  /** Destroys what this one had, and leaves `other` empty. */
  Owner& operator=(Owner&& other) noexcept {
    Owner(std::move(other)).swap(*this);
    return *this;
  }
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  ~Owner() { detail::drop_quietly(record_); }

  /** Takes over a resource of `context`, by default the current one, and keeps `parent` alive for
   *  it. If that fails, the resource is destroyed.
   */
  [[nodiscard]] static Self adopt(const View& view, CUcontext context = nullptr,
                                  const ResourceKey& parent = {}) {
    Self self(no_handle);
    static_cast<Owner&>(self).own(view, context, parent);
    return self;
  }

  /** Gives the resource up without destroying it. Its context is no longer kept alive for it. */
  [[nodiscard]] View release() noexcept {
    if (record_ != nullptr) detail::disown(*record_);
    const Owner last(std::move(*this));
    return last.view();
  }

  /** Does what the destructor would, but reports a failure. The owner is empty either way. */
  bool close() {
    detail::Failure failure;
    detail::drop(record_, failure);
    record_ = nullptr;
    as_view() = View();
    return failure.check();
  }

  /** A view, valid while the resource is. */
  [[nodiscard]] View view() const& noexcept { return static_cast<const View&>(*this); }
  [[nodiscard]] View view() const&& = delete;
  /** A temporary owner does not convert to its raw handle. */
  template <typename Raw,
            typename = std::enable_if_t<std::is_same_v<Raw, decltype(std::declval<View>().get())>>>
  operator Raw() const&& = delete;

  /** The context that the resource belongs to, or null. */
  [[nodiscard]] CUcontext owning_context() const noexcept {
    return record_ != nullptr ? record_->context : nullptr;
  }

  /** Exchanges what the two own. */
  void swap(Owner& other) noexcept {
    std::swap(as_view(), other.as_view());
    std::swap(record_, other.record_);
  }

 protected:
  /** For the constructors of `Self`: as adopt(), on an empty owner. False if that failed. */
  bool own(const View& view, CUcontext context = nullptr, const ResourceKey& parent = {}) {
    if (!view) return true;
    detail::Failure failure;
    if (Traits::in_context && context == nullptr)
      failure.note(cuCtxGetCurrent(&context), "cuCtxGetCurrent");
    if (failure.result == CUDA_SUCCESS) record_ = new (std::nothrow) Resource(view);
    if (record_ == nullptr) {
      Traits::destroy(view);
      failure.note(CUDA_ERROR_OUT_OF_MEMORY, "operator new");
      return failure.check();
    }
    as_view() = view;
    if (Traits::in_context) detail::attach(*record_, context);
    record_->parent = detail::hold(parent);
    detail::enlist(*record_, Traits::key(view));
    return true;
  }

 private:
  struct Resource final : detail::Record {
    explicit Resource(const View& owned_view) noexcept : view(owned_view) { call = Traits::call; }
    CUresult destroy(bool context_alive) noexcept override {
      return context_alive ? Traits::destroy(view) : Traits::destroy_orphan(view);
    }
    View view;
  };

  View& as_view() noexcept { return *this; }

  detail::Record* record_ = nullptr;
};

CUDALOAD_END_NAMESPACE
