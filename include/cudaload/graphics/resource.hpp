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
  using HandleView::HandleView;
  CUDALOAD_NO_VIEW_OF_TEMPORARY(ResourceView);
  ResourceView() = default;

  /** Sets the `CU_GRAPHICS_MAP_RESOURCE_FLAGS_*` of later mappings. */
  bool set_map_flags(unsigned flags) const {  // NOLINT(*-nodiscard)
    return CUDALOAD_CHECK(cuGraphicsResourceSetMapFlags(get(), flags));
  }

#ifndef _WIN32
  /** The planes of an EGL image, which needs no Mapping. Include `cudaEGL.h` to call it. */
  template <typename EglFrame = CUeglFrame_st>
  [[nodiscard]] EglFrame egl_frame(unsigned layer = 0, unsigned level = 0) const {
    EglFrame frame{};
    CUDALOAD_CHECK(cuGraphicsResourceGetMappedEglFrame(&frame, get(), layer, level));
    return frame;
  }
#endif
};

namespace detail {

struct ResourceTraits : OwnerTraits<ResourceView> {
  static constexpr const char* call = "cuGraphicsUnregisterResource";
  static ResourceKey key(const View& resource) noexcept { return {resource.get()}; }
  static CUresult destroy(const View& resource) noexcept {
    return cuGraphicsUnregisterResource(resource);
  }
};

}  // namespace detail

/** Owns a registration in the current context, but not the object itself. The flags are
 *  `CU_GRAPHICS_REGISTER_FLAGS_*`. adopt() takes any other handle, such as one from cudart.
 */
class Resource : public Owner<Resource, detail::ResourceTraits> {
 public:
  using Owner::Owner;

  /** An OpenGL buffer object that has storage. */
  [[nodiscard]] static Resource gl_buffer(unsigned buffer, unsigned flags = 0) {
    CUgraphicsResource raw = nullptr;
    const bool made = CUDALOAD_CHECK(cuGraphicsGLRegisterBuffer(&raw, buffer, flags),
                                     {"Buffer ", buffer, gl_hint});
    return made ? adopt(raw) : Resource();
  }
  /** An OpenGL texture or renderbuffer, with its target, such as `GL_TEXTURE_2D`. A Surface on it
   *  needs `CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST`.
   */
  [[nodiscard]] static Resource gl_image(unsigned image, unsigned target, unsigned flags = 0) {
    CUgraphicsResource raw = nullptr;
    const bool made = CUDALOAD_CHECK(cuGraphicsGLRegisterImage(&raw, image, target, flags),
                                     {"Image ", image, gl_hint});
    return made ? adopt(raw) : Resource();
  }

#ifdef _WIN32
  /** A Direct3D 9 buffer, surface or texture. */
  [[nodiscard]] static Resource d3d9(IDirect3DResource9* resource, unsigned flags = 0) {
    return make("cuGraphicsD3D9RegisterResource", cuGraphicsD3D9RegisterResource, resource, flags);
  }
  /** A Direct3D 10 buffer or texture. */
  [[nodiscard]] static Resource d3d10(ID3D10Resource* resource, unsigned flags = 0) {
    return make("cuGraphicsD3D10RegisterResource", cuGraphicsD3D10RegisterResource, resource,
                flags);
  }
  /** A Direct3D 11 buffer or texture. */
  [[nodiscard]] static Resource d3d11(ID3D11Resource* resource, unsigned flags = 0) {
    return make("cuGraphicsD3D11RegisterResource", cuGraphicsD3D11RegisterResource, resource,
                flags);
  }
#else
  /** An `EGLImage`; see egl_frame(). */
  [[nodiscard]] static Resource egl_image(void* image, unsigned flags = 0) {
    return make("cuGraphicsEGLRegisterImage", cuGraphicsEGLRegisterImage, image, flags);
  }
  /** A `VdpVideoSurface`. */
  [[nodiscard]] static Resource vdpau_video_surface(unsigned surface, unsigned flags = 0) {
    return make("cuGraphicsVDPAURegisterVideoSurface", cuGraphicsVDPAURegisterVideoSurface, surface,
                flags);
  }
  /** A `VdpOutputSurface`. */
  [[nodiscard]] static Resource vdpau_output_surface(unsigned surface, unsigned flags = 0) {
    return make("cuGraphicsVDPAURegisterOutputSurface", cuGraphicsVDPAURegisterOutputSurface,
                surface, flags);
  }
#endif

 private:
  static constexpr const char* gl_hint =
      " must have storage, in an OpenGL context that is current and on an NVIDIA GPU.";

  template <typename Register, typename Object>
  static Resource make(const char* call, Register function, Object object, unsigned flags) {
    CUgraphicsResource raw = nullptr;
    const bool made =
        cudaload::detail::check({call, __FILE__, __LINE__}, function(&raw, object, flags));
    return made ? adopt(raw) : Resource();
  }
};

}  // namespace graphics
CUDALOAD_END_NAMESPACE
