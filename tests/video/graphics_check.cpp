// Compiling this file is the test. NVIDIA's headers declare our functions again, with the real
// types of OpenGL, EGL, VDPAU or Direct3D, and any difference is a compile error.
#include <cudaload/graphics.hpp>

#ifdef _WIN32
#include <windows.h>
// After windows.h, which they need.
#include <d3d10.h>
#include <d3d11.h>
#include <d3d9.h>
// After Direct3D's own.
#include <cudaD3D10.h>
#include <cudaD3D11.h>
#include <cudaD3D9.h>
#else
#include <vdpau/vdpau.h>
// After VDPAU's own.
#include <cudaEGL.h>
#include <cudaVDPAU.h>
#endif
#include <cudaGL.h>

using namespace cudaload::graphics;

static_assert(detail::all_devices == CU_GL_DEVICE_LIST_ALL);

#ifdef _WIN32
static_assert(detail::all_devices == CU_D3D9_DEVICE_LIST_ALL &&
              detail::all_devices == CU_D3D10_DEVICE_LIST_ALL &&
              detail::all_devices == CU_D3D11_DEVICE_LIST_ALL);

bool takes_real_types(IDirect3DTexture9* nine, ID3D10Buffer* ten, ID3D11Texture2D* eleven,
                      ID3D11Device* device, IDXGIAdapter* adapter, HGPUNV gpu) {
  return Resource::d3d9(nine) && Resource::d3d10(ten) && Resource::d3d11(eleven) &&
         !d3d11_devices(device).empty() && dxgi_adapter_device(adapter) && wgl_device(gpu);
}
#else
bool takes_real_types(EGLImageKHR image, VdpVideoSurface video, VdpOutputSurface output,
                      VdpDevice device, VdpGetProcAddress* get_proc_address) {
  const CUeglFrame frame = Resource::egl_image(image).egl_frame();
  return frame.planeCount != 0 && Resource::vdpau_video_surface(video) &&
         Resource::vdpau_output_surface(output) && vdpau_device(device, get_proc_address);
}
#endif
