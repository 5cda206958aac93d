// Peer access, which goes one way.
#include "sim/api/define.hpp"

namespace cudaload::sim::api {
namespace {

Ref<Context> peer_context(Call& call, CUcontext handle) {
  call.require(handle != nullptr, "the peer context is null.", CUDA_ERROR_INVALID_CONTEXT);
  return call.any_context(handle);
}

}  // namespace

CUDALOAD_MODEL(cuDeviceCanAccessPeer, Call& call, int* possible, CUdevice device, CUdevice peer) {
  call.at(possible) = call.device(device)->can_reach(*call.device(peer)) ? 1 : 0;
}

CUDALOAD_MODEL(cuDeviceGetP2PAttribute, Call& call, int* value, int attribute, CUdevice device,
               CUdevice peer) {
  constexpr int last_peer_attribute = 5;
  const bool possible = call.device(device)->can_reach(*call.device(peer));
  call.require(device != peer, "a device is not its own peer.", CUDA_ERROR_INVALID_DEVICE);
  call.require(attribute > 0 && attribute <= last_peer_attribute, "there is no such attribute.");
  call.at(value) = possible && attribute == CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED ? 1 : 0;
}

CUDALOAD_MODEL(cuCtxEnablePeerAccess, Call& call, CUcontext handle, unsigned flags) {
  const Ref<Context> own = call.context();
  call.require_flags(flags, 0);
  const Ref<Context> peer = peer_context(call, handle);
  if (!own->device->can_reach(*peer->device)) {
    call.result = CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
  } else if (!own->peers.insert(peer->id).second) {
    call.result = CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
  }
}

CUDALOAD_MODEL(cuCtxDisablePeerAccess, Call& call, CUcontext handle) {
  const Ref<Context> own = call.context();
  if (own->peers.erase(peer_context(call, handle)->id) == 0) {
    call.result = CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;
  }
}

}  // namespace cudaload::sim::api
