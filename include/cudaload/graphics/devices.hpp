/** @file
 *  Which CUDA devices a graphics API runs on. These are thread-safe, and need no CUDA context.
 *  Failures, such as graphics on another maker's GPU, are reported as error.hpp says.
 */
#pragma once

#include <cudaload/device.hpp>
#include <cudaload/table.hpp>
#include <vector>

// The driver's functions take types that only each API's own headers can declare, so they are
// called through the table.
CUDALOAD_BEGIN_NAMESPACE
namespace graphics {
namespace detail {

// The value of CU_GL_DEVICE_LIST_ALL, and of its Direct3D counterparts.
constexpr int all_devices = 1;

template <typename Function, typename... Graphics>
CUDALOAD_LOCAL std::vector<Device> list_devices(Caller caller, const char* call, Function function,
                                                Graphics... graphics) {
  constexpr unsigned room = 64;
  std::array<CUdevice, room> found{};
  unsigned count = 0;
  const CUresult result = function(&count, found.data(), room, graphics..., all_devices);
  if (!cudaload::detail::check({call, caller.file, caller.line}, result)) return {};
  return {found.begin(), found.begin() + (count < room ? count : room)};
}

template <typename Function, typename... Graphics>
CUDALOAD_LOCAL Device one_device(Caller caller, const char* call, Function function,
                                 Graphics... graphics) {
  CUdevice found = 0;
  const CUresult result = function(&found, graphics...);
  return cudaload::detail::check({call, caller.file, caller.line}, result) ? Device(found)
                                                                           : Device();
}

}  // namespace detail

/** The devices behind this thread's current OpenGL context. */
[[nodiscard]] CUDALOAD_LOCAL inline std::vector<Device> gl_devices(Caller caller = Caller::here()) {
  return detail::list_devices(caller, "cuGLGetDevices", table().cuGLGetDevices_v2);
}

#ifdef _WIN32
/** The devices behind a Direct3D 9 device. */
[[nodiscard]] inline std::vector<Device> d3d9_devices(IDirect3DDevice9* device,
                                                      Caller caller = Caller::here()) {
  return detail::list_devices(caller, "cuD3D9GetDevices", table().cuD3D9GetDevices, device);
}
/** The devices behind a Direct3D 10 device. */
[[nodiscard]] inline std::vector<Device> d3d10_devices(ID3D10Device* device,
                                                       Caller caller = Caller::here()) {
  return detail::list_devices(caller, "cuD3D10GetDevices", table().cuD3D10GetDevices, device);
}
/** The devices behind a Direct3D 11 device. */
[[nodiscard]] inline std::vector<Device> d3d11_devices(ID3D11Device* device,
                                                       Caller caller = Caller::here()) {
  return detail::list_devices(caller, "cuD3D11GetDevices", table().cuD3D11GetDevices, device);
}
/** The device of a Direct3D 9 adapter, by the `DeviceName` in its identifier. */
[[nodiscard]] inline Device d3d9_adapter_device(const char* adapter_name,
                                                Caller caller = Caller::here()) {
  return detail::one_device(caller, "cuD3D9GetDevice", table().cuD3D9GetDevice, adapter_name);
}
/** The device of a DXGI adapter, as Direct3D 10 and later use. */
[[nodiscard]] inline Device dxgi_adapter_device(IDXGIAdapter* adapter,
                                                Caller caller = Caller::here()) {
  return detail::one_device(caller, "cuD3D11GetDevice", table().cuD3D11GetDevice, adapter);
}
/** The device of an `HGPUNV` from `WGL_NV_gpu_affinity`. */
[[nodiscard]] inline Device wgl_device(void* gpu, Caller caller = Caller::here()) {
  return detail::one_device(caller, "cuWGLGetDevice", table().cuWGLGetDevice, gpu);
}
#else
/** The device behind a `VdpDevice`, given with its `VdpGetProcAddress`. */
template <typename GetProcAddress>
[[nodiscard]] CUDALOAD_LOCAL Device vdpau_device(unsigned device, GetProcAddress* get_proc_address,
                                                 Caller caller = Caller::here()) {
  return detail::one_device(caller, "cuVDPAUGetDevice", table().cuVDPAUGetDevice, device,
                            reinterpret_cast<void*>(get_proc_address));
}
#endif

}  // namespace graphics
CUDALOAD_END_NAMESPACE
