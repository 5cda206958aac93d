// An OpenGL context with no window, on the same GPU as a CUDA device.
#pragma once

#define GL_GLEXT_PROTOTYPES
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>

#include <array>
#include <stdexcept>

class HeadlessGl {
 public:
  // Makes the context current on this thread, or throws std::runtime_error.
  explicit HeadlessGl(int cuda_device) : display_(find_display(cuda_device)) {
    if (eglInitialize(display_, nullptr, nullptr) == EGL_TRUE &&
        eglBindAPI(EGL_OPENGL_API) == EGL_TRUE) {
      context_ = eglCreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, nullptr);
    }
    if (context_ == EGL_NO_CONTEXT ||
        eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) != EGL_TRUE) {
      eglTerminate(display_);
      throw std::runtime_error("EGL could not make an OpenGL context on the GPU.");
    }
  }
  ~HeadlessGl() {
    eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display_);
  }
  HeadlessGl(const HeadlessGl&) = delete;
  HeadlessGl& operator=(const HeadlessGl&) = delete;

 private:
  static EGLDisplay find_display(int cuda_device) {
    const auto list =
        reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    const auto query = reinterpret_cast<PFNEGLQUERYDEVICEATTRIBEXTPROC>(
        eglGetProcAddress("eglQueryDeviceAttribEXT"));
    std::array<EGLDeviceEXT, 64> devices{};
    EGLint count = 0;
    if (list != nullptr && query != nullptr) list(devices.size(), devices.data(), &count);
    for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
      EGLAttrib index = -1;
      if (query(devices[i], EGL_CUDA_DEVICE_NV, &index) == EGL_TRUE && index == cuda_device) {
        return eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr);
      }
    }
    throw std::runtime_error(
        "EGL has no device for this GPU. Install the driver's EGL library; in a container, add "
        "\"graphics\" to NVIDIA_DRIVER_CAPABILITIES.");
  }

  EGLDisplay display_;
  EGLContext context_ = EGL_NO_CONTEXT;
};
