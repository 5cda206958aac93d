/** @file
 *  Ownership, written once for every kind of handle.
 *
 *  A *view* is a copyable handle with the resource's operations. An *owner* is a move-only view
 *  that destroys the resource. Both are as thread-safe as the driver's calls on the handle, except
 *  that moving, closing or releasing an owner must not overlap another use of that owner.
 */
#pragma once

#include <cudaload/detail/ownership.hpp>
#include <new>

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
  CUDALOAD_LOCAL explicit NoHandle() = default;
};
/** Constructs any owner as empty, without calling the driver: `Stream later(no_handle)`. */
CUDALOAD_LOCAL inline constexpr NoHandle no_handle{};

/** Names a resource that others may need: its handle, and a second one if that is not enough. */
struct ResourceKey {
  const void* handle = nullptr;
  const void* second = nullptr;
};

/** A view of one handle. It converts to and from the raw handle, and compares as that does. */
template <typename Raw>
class HandleView {
 public:
  /** A null handle. */
  CUDALOAD_LOCAL HandleView() = default;
  /** Refers to `raw`, which stays the caller's. */
  CUDALOAD_LOCAL constexpr HandleView(Raw raw) noexcept : raw_(raw) {}
  CUDALOAD_NO_VIEW_OF_TEMPORARY(HandleView);

  /** The raw handle. */
  [[nodiscard]] CUDALOAD_LOCAL constexpr Raw get() const noexcept { return raw_; }
  /** The raw handle. */
  CUDALOAD_LOCAL constexpr operator Raw() const& noexcept { return raw_; }
  /** Whether the handle is not null. */
  CUDALOAD_LOCAL constexpr explicit operator bool() const noexcept { return raw_ != Raw{}; }

 protected:
  /** @cond */
  Raw raw_{};
  /** @endcond */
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
  CUDALOAD_LOCAL static ResourceKey key(const View& /*view*/) noexcept { return {}; }
  /** Called instead of `destroy` if the context was reset or destroyed behind the owner's back. */
  CUDALOAD_LOCAL static CUresult destroy_orphan(const View& /*view*/) noexcept {
    return CUDA_SUCCESS;
  }
};

namespace detail {

template <typename ViewType, cudaload_kind Kind>
struct BuiltInTraits : OwnerTraits<ViewType>, BuiltIn {
  CUDALOAD_LOCAL static ResourceKey key(const ViewType& view) noexcept { return {view.get()}; }
  CUDALOAD_LOCAL static void describe(const ViewType& view, cudaload_resource_info& info) noexcept {
    info.kind = Kind;
    info.handle = view.get();
  }
};

}  // namespace detail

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
  CUDALOAD_LOCAL Owner() = default;
  /** Owns nothing. */
  CUDALOAD_LOCAL explicit Owner(NoHandle /*tag*/) noexcept {}
  /** Leaves `other` empty. */
  CUDALOAD_LOCAL Owner(Owner&& other) noexcept : View() { swap(other); }
  /** Destroys what this one had, and leaves `other` empty. */
  CUDALOAD_LOCAL Owner& operator=(Owner&& other) noexcept {
    Owner(std::move(other)).swap(*this);
    return *this;
  }
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  CUDALOAD_LOCAL ~Owner() {
    if (resource_ != nullptr) cudaload_resource_close(resource_, nullptr);
  }

  /** Takes over a resource of `context`, by default the current one, and keeps `parent` alive for
   *  it. If that fails, the resource is destroyed.
   */
  [[nodiscard]] CUDALOAD_LOCAL static Self adopt(const View& view, CUcontext context = nullptr,
                                                 const ResourceKey& parent = {},
                                                 Caller caller = Caller::here()) {
    Self self(no_handle);
    [[maybe_unused]] const bool owned =
        static_cast<Owner&>(self).own(caller, view, context, parent);
    if constexpr (std::is_base_of_v<detail::Fallible, View>)
      detail::Fallible::mark(self, !owned || detail::has_failed(view));
    return self;
  }

  /** Gives the resource up without destroying it. Its context is no longer kept alive for it. */
  [[nodiscard]] CUDALOAD_LOCAL View release() noexcept {
    if (resource_ != nullptr) cudaload_resource_disown(resource_);
    const Owner last(std::move(*this));
    return last.view();
  }

  /** Does what the destructor would, but reports a failure. The owner is empty either way. */
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool close(Caller caller = Caller::here()) {
    cudaload_failure failure{};
    if (resource_ != nullptr) cudaload_resource_close(std::exchange(resource_, nullptr), &failure);
    as_view() = View();
    return failure.result == CUDA_ERROR_DEINITIALIZED || detail::check(failure, caller);
  }

  /** A view, valid while the resource is. */
  [[nodiscard]] CUDALOAD_LOCAL View view() const& noexcept {
    return static_cast<const View&>(*this);
  }
  [[nodiscard]] View view() const&& = delete;
  /** A temporary owner does not convert to its raw handle. */
  template <typename Raw,
            typename = std::enable_if_t<std::is_same_v<Raw, decltype(std::declval<View>().get())>>>
  operator Raw() const&& = delete;

  /** The context that the resource belongs to, or null. */
  [[nodiscard]] CUDALOAD_LOCAL CUcontext owning_context() const noexcept {
    return resource_ != nullptr ? static_cast<CUcontext>(cudaload_resource_context(resource_))
                                : nullptr;
  }

  /** Exchanges what the two own. */
  CUDALOAD_LOCAL void swap(Owner& other) noexcept {
    std::swap(as_view(), other.as_view());
    std::swap(resource_, other.resource_);
  }

 protected:
  /** For the constructors of `Self`: as adopt(), on an empty owner. False if that failed. */
  CUDALOAD_LOCAL bool own(const View& view, CUcontext context = nullptr,
                          const ResourceKey& parent = {}, Caller caller = Caller::here()) {
    return own(caller, view, context, parent);
  }
  /** The same, with the caller first. */
  CUDALOAD_LOCAL bool own(Caller caller, const View& view, CUcontext context = nullptr,
                          const ResourceKey& parent = {}) {
    if (!view) return true;
    const ResourceKey key = Traits::key(view);
    cudaload_resource_info info{};
    info.in_context = Traits::in_context ? 1 : 0;
    info.context = context;
    info.key[0] = key.handle;
    info.key[1] = key.second;
    info.parent[0] = parent.handle;
    info.parent[1] = parent.second;
    info.file = caller.file;
    info.line = caller.line;
    if constexpr (std::is_base_of_v<detail::BuiltIn, Traits>) {
      Traits::describe(view, info);
    } else {
      info.call = Traits::call;
      info.end = &end_resource;
      info.data = new (std::nothrow) View(view);
      if (info.data == nullptr) {
        Traits::destroy(view);
        return detail::check({CUDA_ERROR_OUT_OF_MEMORY, "operator new"}, caller);
      }
    }
    cudaload_failure failure{};
    take_resource(cudaload_resource_make(&info, &failure), view);
    return detail::check(failure, caller);
  }

  /** @cond */
  CUDALOAD_LOCAL void take_resource(cudaload_resource* resource, const View& view) noexcept {
    resource_ = resource;
    if (resource != nullptr) as_view() = view;
  }
  // Ends the constructor of a Fallible, which has failed if it is empty against the caller's wish.
  CUDALOAD_LOCAL void expect(bool wanted) noexcept {
    detail::Fallible::mark(*this, wanted && resource_ == nullptr);
  }
  [[nodiscard]] CUDALOAD_LOCAL cudaload_resource* owned_resource() const noexcept {
    return resource_;
  }
  CUDALOAD_LOCAL View& as_view() noexcept { return *this; }
  /** @endcond */

 private:
  CUDALOAD_LOCAL static int end_resource(void* data, cudaload_ending how) noexcept {
    const auto* view = static_cast<const View*>(data);
    CUresult result = CUDA_SUCCESS;
    if (how == CUDALOAD_ENDING_DESTROY) result = Traits::destroy(*view);
    if (how == CUDALOAD_ENDING_ORPHAN) result = Traits::destroy_orphan(*view);
    delete view;
    return result;
  }

  cudaload_resource* resource_ = nullptr;
};

CUDALOAD_END_NAMESPACE
