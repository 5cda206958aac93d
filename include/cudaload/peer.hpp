/** @file
 *  Access from one device's kernels to another's memory. Failures are reported as error.hpp says.
 */
#pragma once

#include <cudaload/context.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** One direction of peer access. Its handle is the context whose memory is reached. */
class PeerAccessView : public HandleView<CUcontext> {
 public:
  CUDALOAD_LOCAL PeerAccessView() = default;
  /** Access from `accessor` to `peer`. Its owner disables it unless `enabled_elsewhere`. */
  CUDALOAD_LOCAL PeerAccessView(CUcontext accessor, CUcontext peer,
                                bool enabled_elsewhere = false) noexcept
      : HandleView(peer), from_(accessor), borrowed_(enabled_elsewhere) {}
  CUDALOAD_NO_VIEW_OF_TEMPORARY(PeerAccessView);

  /** The context whose kernels have the access. */
  [[nodiscard]] CUDALOAD_LOCAL ContextView from() const noexcept { return from_; }
  /** Whether the access was enabled already. */
  [[nodiscard]] CUDALOAD_LOCAL bool borrowed() const noexcept { return borrowed_; }

 private:
  CUcontext from_ = nullptr;
  bool borrowed_ = false;
};

namespace detail {

struct PeerAccessTraits : BuiltInTraits<PeerAccessView, CUDALOAD_KIND_PEER_ACCESS> {
  CUDALOAD_LOCAL static ResourceKey key(const View& access) noexcept {
    return access.borrowed() ? ResourceKey{} : ResourceKey{access.from().get(), access.get()};
  }
  CUDALOAD_LOCAL static void describe(const View& access, cudaload_resource_info& info) noexcept {
    BuiltInTraits::describe(access, info);
    info.number = access.borrowed() ? 0 : 1;
  }
};

}  // namespace detail

/** Lets one context's kernels use another's memory, one way, until the last owner for that pair
 *  ends. Access that other code had enabled stays enabled.
 */
class PeerAccess : public Owner<PeerAccess, detail::PeerAccessTraits> {
 public:
  CUDALOAD_OWNER(PeerAccess);
  /** Owns nothing. */
  CUDALOAD_LOCAL PeerAccess() = default;

  /** Enables it. It is an error if the devices do not allow it; see Device::can_access_peer(). */
  CUDALOAD_LOCAL PeerAccess(const ContextView& accessor, const ContextView& peer,
                            Caller caller = Caller::here()) {
    const CurrentContext scope(accessor, caller);
    if (!scope) return;
    cudaload_resource_info info{};
    detail::PeerAccessTraits::describe({accessor, peer}, info);
    info.in_context = 1;
    info.key[0] = info.context = accessor.get();
    info.key[1] = info.parent[0] = peer.get();
    info.file = caller.file;
    info.line = caller.line;
    cudaload_failure failure{};
    cudaload_resource* access = cudaload_resource_enable_peer(&info, &failure);
    take_resource(access, {accessor, peer, info.number == 0});
    detail::check(failure, caller);
  }

  /** Takes over access that the caller enabled. */
  [[nodiscard]] CUDALOAD_LOCAL static PeerAccess adopt(const View& access,
                                                       Caller caller = Caller::here()) {
    return Owner::adopt(access, access.from().get(), {access.get()}, caller);
  }
};

CUDALOAD_END_NAMESPACE
