/** @file
 *  The video library's lock on a context. Failures are reported as error.hpp says.
 */
#pragma once

#include <cudaload/nvcuvid.h>

#include <cudaload/context.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace video {

/** A lock that someone else owns. It is thread-safe, and works with `std::lock_guard`. */
class ContextLockView : public HandleView<CUvideoctxlock> {
 public:
  using HandleView::HandleView;
  CUDALOAD_NO_VIEW_OF_TEMPORARY(ContextLockView);
  ContextLockView() = default;

  /** Waits for the lock, and makes its context current. */
  bool lock() const { return CUDALOAD_CHECK(cuvidCtxLock(get(), 0)); }  // NOLINT(*-nodiscard)
  /** Undoes lock(). Never throws; see take_error(). */
  void unlock() const noexcept {
    cudaload::detail::Failure{cuvidCtxUnlock(get(), 0), "cuvidCtxUnlock"}.swallow();
  }
};

namespace detail {

struct ContextLockTraits : OwnerTraits<ContextLockView> {
  static constexpr const char* call = "cuvidCtxLockDestroy";
  static ResourceKey key(const View& lock) noexcept { return {lock.get()}; }
  static CUresult destroy(const View& lock) noexcept { return cuvidCtxLockDestroy(lock); }
};

}  // namespace detail

/** Owns a lock, such as for `CUVIDDECODECREATEINFO::vidLock`. */
class ContextLock : public Owner<ContextLock, detail::ContextLockTraits> {
 public:
  using Owner::Owner;

  /** A new lock on that context. */
  explicit ContextLock(const ContextView& context) {
    CUvideoctxlock made = nullptr;
    if (CUDALOAD_CHECK(cuvidCtxLockCreate(&made, context))) own(made, context);
  }
};

}  // namespace video
CUDALOAD_END_NAMESPACE
