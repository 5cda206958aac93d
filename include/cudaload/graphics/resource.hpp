/** @file
 *  Objects of a graphics API that are registered with CUDA. Failures are reported as error.hpp
 *  says; owner.hpp has the rules for threads. An OpenGL object also needs its OpenGL context to be
 *  current, from registration to the end of its owner.
 */
#pragma once

#include <cudaload/owner.hpp>

/** @cond */
// NVIDIA's headers for these need those of each graphics API, so they are declared here too.
// NOLINTBEGIN(readability-redundant-declaration,readability-identifier-naming)
struct CUeglFrame_st;
struct IDirect3DResource9;
struct ID3D10Resource;
struct ID3D11Resource;
extern "C" {
CUresult CUDAAPI cuGraphicsGLRegisterBuffer(CUgraphicsResource*, unsigned, unsigned);
CUresult CUDAAPI cuGraphicsGLRegisterImage(CUgraphicsResource*, unsigned, unsigned, unsigned);
#ifdef _WIN32
CUresult CUDAAPI cuGraphicsD3D9RegisterResource(CUgraphicsResource*, IDirect3DResource9*, unsigned);
CUresult CUDAAPI cuGraphicsD3D10RegisterResource(CUgraphicsResource*, ID3D10Resource*, unsigned);
CUresult CUDAAPI cuGraphicsD3D11RegisterResource(CUgraphicsResource*, ID3D11Resource*, unsigned);
#else
CUresult CUDAAPI cuGraphicsEGLRegisterImage(CUgraphicsResource*, void*, unsigned);
CUresult CUDAAPI cuGraphicsResourceGetMappedEglFrame(CUeglFrame_st*, CUgraphicsResource, unsigned,
                                                     unsigned);
CUresult CUDAAPI cuGraphicsVDPAURegisterVideoSurface(CUgraphicsResource*, unsigned, unsigned);
CUresult CUDAAPI cuGraphicsVDPAURegisterOutputSurface(CUgraphicsResource*, unsigned, unsigned);
#endif
}
// NOLINTEND(readability-redundant-declaration,readability-identifier-naming)
/** @endcond */

CUDALOAD_BEGIN_NAMESPACE
namespace graphics {

/** A registration that someone else owns. It converts to and from `CUgraphicsResource`. */
class ResourceView : public HandleView<CUgraphicsResource> {
 public:
  CUDALOAD_HANDLE_VIEW(ResourceView, CUgraphicsResource);

  /** Sets the `CU_GRAPHICS_MAP_RESOURCE_FLAGS_*` of later mappings. */
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool set_map_flags(unsigned flags,
                                                      Caller caller = Caller::here()) const {
    return CUDALOAD_CALL(cuGraphicsResourceSetMapFlags(get(), flags));
  }

#ifndef _WIN32
  /** The planes of an EGL image, which needs no Mapping. Include `cudaEGL.h` to call it. */
  template <typename EglFrame = CUeglFrame_st>
  [[nodiscard]] CUDALOAD_LOCAL EglFrame egl_frame(unsigned layer = 0, unsigned level = 0,
                                                  Caller caller = Caller::here()) const {
    EglFrame frame{};
    CUDALOAD_CALL(cuGraphicsResourceGetMappedEglFrame(&frame, get(), layer, level));
    return frame;
  }
#endif
};

namespace detail {

using ResourceTraits =
    cudaload::detail::BuiltInTraits<ResourceView, CUDALOAD_KIND_GRAPHICS_RESOURCE>;

}  // namespace detail

/** Owns a registration in the current context, but not the object itself. The flags are
 *  `CU_GRAPHICS_REGISTER_FLAGS_*`. adopt() takes any other handle, such as one from cudart.
 */
class Resource : public Owner<Resource, detail::ResourceTraits> {
 public:
  CUDALOAD_OWNER(Resource);
  /** Owns nothing. */
  CUDALOAD_LOCAL Resource() = default;

  /** An OpenGL buffer object that has storage. */
  [[nodiscard]] CUDALOAD_LOCAL static Resource gl_buffer(unsigned buffer, unsigned flags = 0,
                                                         Caller caller = Caller::here()) {
    CUgraphicsResource raw = nullptr;
    const bool made = CUDALOAD_CALL(cuGraphicsGLRegisterBuffer(&raw, buffer, flags),
                                    {"Buffer ", buffer, gl_hint()});
    return made ? adopt(raw, nullptr, {}, caller) : Resource();
  }
  /** An OpenGL texture or renderbuffer, with its target, such as `GL_TEXTURE_2D`. A Surface on it
   *  needs `CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST`.
   */
  [[nodiscard]] CUDALOAD_LOCAL static Resource gl_image(unsigned image, unsigned target,
                                                        unsigned flags = 0,
                                                        Caller caller = Caller::here()) {
    CUgraphicsResource raw = nullptr;
    const bool made = CUDALOAD_CALL(cuGraphicsGLRegisterImage(&raw, image, target, flags),
                                    {"Image ", image, gl_hint()});
    return made ? adopt(raw, nullptr, {}, caller) : Resource();
  }

#ifdef _WIN32
  /** A Direct3D 9 buffer, surface or texture. */
  [[nodiscard]] static Resource d3d9(IDirect3DResource9* resource, unsigned flags = 0,
                                     Caller caller = Caller::here()) {
    return make("cuGraphicsD3D9RegisterResource", cuGraphicsD3D9RegisterResource, resource, flags,
                caller);
  }
  /** A Direct3D 10 buffer or texture. */
  [[nodiscard]] static Resource d3d10(ID3D10Resource* resource, unsigned flags = 0,
                                      Caller caller = Caller::here()) {
    return make("cuGraphicsD3D10RegisterResource", cuGraphicsD3D10RegisterResource, resource, flags,
                caller);
  }
  /** A Direct3D 11 buffer or texture. */
  [[nodiscard]] static Resource d3d11(ID3D11Resource* resource, unsigned flags = 0,
                                      Caller caller = Caller::here()) {
    return make("cuGraphicsD3D11RegisterResource", cuGraphicsD3D11RegisterResource, resource, flags,
                caller);
  }
#else
  /** An `EGLImage`; see egl_frame(). */
  [[nodiscard]] CUDALOAD_LOCAL static Resource egl_image(void* image, unsigned flags = 0,
                                                         Caller caller = Caller::here()) {
    return make("cuGraphicsEGLRegisterImage", cuGraphicsEGLRegisterImage, image, flags, caller);
  }
  /** A `VdpVideoSurface`. */
  [[nodiscard]] CUDALOAD_LOCAL static Resource vdpau_video_surface(unsigned surface,
                                                                   unsigned flags = 0,
                                                                   Caller caller = Caller::here()) {
    return make("cuGraphicsVDPAURegisterVideoSurface", cuGraphicsVDPAURegisterVideoSurface, surface,
                flags, caller);
  }
  /** A `VdpOutputSurface`. */
  [[nodiscard]] CUDALOAD_LOCAL static Resource vdpau_output_surface(
      unsigned surface, unsigned flags = 0, Caller caller = Caller::here()) {
    return make("cuGraphicsVDPAURegisterOutputSurface", cuGraphicsVDPAURegisterOutputSurface,
                surface, flags, caller);
  }
#endif

 private:
  CUDALOAD_LOCAL static constexpr const char* gl_hint() noexcept {
    return " must have storage, in an OpenGL context that is current and on an NVIDIA GPU.";
  }

  template <typename Register, typename Object>
  CUDALOAD_LOCAL static Resource make(const char* call, Register function, Object object,
                                      unsigned flags, Caller caller) {
    CUgraphicsResource raw = nullptr;
    const bool made =
        cudaload::detail::check({call, caller.file, caller.line}, function(&raw, object, flags));
    return made ? adopt(raw, nullptr, {}, caller) : Resource();
  }
};

}  // namespace graphics
CUDALOAD_END_NAMESPACE
