/** @file
 *  Access from one device's kernels to another's memory. Failures are reported as error.hpp says.
 */
#pragma once

#include <cudaload/context.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** One direction of peer access. Its handle is the context whose memory is reached. */
class PeerAccessView : public HandleView<CUcontext> {
 public:
  PeerAccessView() = default;
  /** Access from `accessor` to `peer`. Its owner disables it unless `enabled_elsewhere`. */
  PeerAccessView(CUcontext accessor, CUcontext peer, bool enabled_elsewhere = false) noexcept
      : HandleView(peer), from_(accessor), borrowed_(enabled_elsewhere) {}
  CUDALOAD_NO_VIEW_OF_TEMPORARY(PeerAccessView);

  /** The context whose kernels have the access. */
  [[nodiscard]] ContextView from() const noexcept { return from_; }
  /** Whether the access was enabled already. */
  [[nodiscard]] bool borrowed() const noexcept { return borrowed_; }

 private:
  CUcontext from_ = nullptr;
  bool borrowed_ = false;
};

namespace detail {

struct PeerAccessTraits : OwnerTraits<PeerAccessView> {
  static constexpr const char* call = "cuCtxDisablePeerAccess";
  static ResourceKey key(const View& access) noexcept {
    return access.borrowed() ? ResourceKey() : ResourceKey{access.from().get(), access.get()};
  }
  static CUresult destroy(const View& access) noexcept {
    const CUresult result = access.borrowed() ? CUDA_SUCCESS : cuCtxDisablePeerAccess(access);
    // A reset of the peer ends the access.
    return result == CUDA_ERROR_PEER_ACCESS_NOT_ENABLED ? CUDA_SUCCESS : result;
  }
};

}  // namespace detail

/** Lets one context's kernels use another's memory, one way, until the last owner for that pair
 *  ends. Access that other code had enabled stays enabled. Owners for one pair must not be made and
 *  destroyed on different threads at once.
 */
class PeerAccess : public Owner<PeerAccess, detail::PeerAccessTraits> {
 public:
  using Owner::Owner;

  /** Enables it. It is an error if the devices do not allow it; see Device::can_access_peer(). */
  PeerAccess(const ContextView& accessor, const ContextView& peer) {
    const CurrentContext scope(accessor);
    if (!scope) return;
    const CUresult result = cuCtxEnablePeerAccess(peer, 0);
    if (result == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) {
      own({accessor, peer, true}, accessor, {accessor.get(), peer.get()});
    } else if (detail::check({"cuCtxEnablePeerAccess", __FILE__, __LINE__}, result)) {
      own({accessor, peer}, accessor, {peer.get()});
    }
  }

  /** Takes over access that the caller enabled. */
  [[nodiscard]] static PeerAccess adopt(const View& access) {
    return Owner::adopt(access, access.from().get(), {access.get()});
  }
};

CUDALOAD_END_NAMESPACE
