/** @file
 *  The video library's lock on a context. Failures are reported as error.hpp says.
 */
#pragma once

#include <cudaload/nvcuvid.h>

#include <cudaload/context.hpp>
#include <mutex>

CUDALOAD_BEGIN_NAMESPACE
namespace video {

/** A lock that someone else owns. It is thread-safe, and works with `std::lock_guard`. */
class ContextLockView : public HandleView<CUvideoctxlock> {
 public:
  CUDALOAD_HANDLE_VIEW(ContextLockView, CUvideoctxlock);

  /** Waits for the lock, and makes its context current. */
  // NOLINTNEXTLINE(modernize-use-nodiscard): `std::lock_guard` ignores the result.
  CUDALOAD_LOCAL bool lock(Caller caller = Caller::here()) const {
    return CUDALOAD_CALL(cuvidCtxLock(get(), 0));
  }
  /** Undoes lock(). Never throws; see take_error(). */
  CUDALOAD_LOCAL void unlock(Caller caller = Caller::here()) const noexcept {
    cudaload::detail::Failure{cuvidCtxUnlock(get(), 0), "cuvidCtxUnlock"}.swallow(caller);
  }
};

namespace detail {

struct ContextLockTraits : OwnerTraits<ContextLockView> {
  static constexpr const char* call = "cuvidCtxLockDestroy";
  CUDALOAD_LOCAL static ResourceKey key(const View& lock) noexcept { return {lock.get()}; }
  CUDALOAD_LOCAL static CUresult destroy(const View& lock) noexcept {
    return cuvidCtxLockDestroy(lock);
  }
};

}  // namespace detail

/** Owns a lock, such as for `CUVIDDECODECREATEINFO::vidLock`. */
class ContextLock : public Owner<ContextLock, detail::ContextLockTraits> {
 public:
  CUDALOAD_OWNER(ContextLock);
  /** Owns nothing. */
  CUDALOAD_LOCAL ContextLock() = default;

  /** A new lock on that context. */
  CUDALOAD_LOCAL explicit ContextLock(const ContextView& context, Caller caller = Caller::here()) {
    CUvideoctxlock made = nullptr;
    if (CUDALOAD_CALL(cuvidCtxLockCreate(&made, context))) own(caller, made, context);
  }
};

}  // namespace video
CUDALOAD_END_NAMESPACE
