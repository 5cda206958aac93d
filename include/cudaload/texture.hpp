/** @file
 *  Texture and surface objects, made in the current context. Pass one to a launch as it is. Each
 *  keeps alive the Array or MipmappedArray that it was made from. Failures are reported as
 *  error.hpp says; owner.hpp has the rules for threads.
 */
#pragma once

#include <cudaload/array.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** How a texture is read. The defaults give the stored elements, at their own coordinates. */
struct Sampling {
  CUfilter_mode filter = CU_TR_FILTER_MODE_POINT;  ///< Within and between levels.
  CUaddress_mode address = CU_TR_ADDRESS_MODE_CLAMP;
  bool normalized_coordinates = false;  ///< From 0 to 1, which wrapping and mirroring need.
  bool normalized_values = false;       ///< Integers are read as floats from 0 (or -1) to 1.

  /** The same for the C API, to refine further. */
  [[nodiscard]] CUDA_TEXTURE_DESC description() const noexcept {
    CUDA_TEXTURE_DESC texture{};
    for (CUaddress_mode& mode : texture.addressMode) mode = address;
    texture.filterMode = texture.mipmapFilterMode = filter;
    texture.maxMipmapLevelClamp = 32;
    if (normalized_coordinates) texture.flags |= CU_TRSF_NORMALIZED_COORDINATES;
    if (!normalized_values) texture.flags |= CU_TRSF_READ_AS_INTEGER;
    return texture;
  }
};

/** A texture object that someone else owns. It converts to and from `CUtexObject`. */
using TextureView = HandleView<CUtexObject>;
/** A surface object that someone else owns. It converts to and from `CUsurfObject`. */
using SurfaceView = HandleView<CUsurfObject>;

namespace detail {

struct TextureTraits : OwnerTraits<TextureView> {
  static constexpr const char* call = "cuTexObjectDestroy";
  static CUresult destroy(const View& texture) noexcept { return cuTexObjectDestroy(texture); }
};

struct SurfaceTraits : OwnerTraits<SurfaceView> {
  static constexpr const char* call = "cuSurfObjectDestroy";
  static CUresult destroy(const View& surface) noexcept { return cuSurfObjectDestroy(surface); }
};

inline CUDA_RESOURCE_DESC resource_of(CUarray array) noexcept {
  CUDA_RESOURCE_DESC resource{};
  resource.resType = CU_RESOURCE_TYPE_ARRAY;
  resource.res.array.hArray = array;
  return resource;
}

inline CUDA_RESOURCE_DESC resource_of(CUmipmappedArray array) noexcept {
  CUDA_RESOURCE_DESC resource{};
  resource.resType = CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
  resource.res.mipmap.hMipmappedArray = array;
  return resource;
}

}  // namespace detail

/** Owns a texture object. */
class Texture : public Owner<Texture, detail::TextureTraits> {
 public:
  using Owner::Owner;

  /** From the C API's descriptions. */
  Texture(const CUDA_RESOURCE_DESC& resource, const CUDA_TEXTURE_DESC& sampling) {
    ResourceKey source;
    if (resource.resType == CU_RESOURCE_TYPE_ARRAY) source.handle = resource.res.array.hArray;
    if (resource.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY)
      source.handle = resource.res.mipmap.hMipmappedArray;
    CUtexObject texture = 0;
    if (CUDALOAD_CHECK(cuTexObjectCreate(&texture, &resource, &sampling, nullptr)))
      own(texture, nullptr, source);
  }
  /** Reads an array. */
  explicit Texture(const ArrayView& array, const Sampling& sampling = {})
      : Texture(detail::resource_of(array.get()), sampling.description()) {}
  /** Reads a mipmapped array, always with normalized coordinates. */
  explicit Texture(const MipmappedArrayView& array, const Sampling& sampling = {})
      : Texture(detail::resource_of(array.get()),
                Sampling{sampling.filter, sampling.address, true, sampling.normalized_values}
                    .description()) {}
  /** Reads linear memory, which must last while kernels use it, as texels of `channels` elements.
   */
  template <typename T>
  explicit Texture(const DeviceSpan<T>& memory, const Sampling& sampling = {},
                   unsigned channels = 1) {
    CUDA_RESOURCE_DESC resource{};
    resource.resType = CU_RESOURCE_TYPE_LINEAR;
    resource.res.linear = {memory.get(), array_format<T>(), channels, memory.size_bytes()};
    if (whole_texels(memory.size(), 1, channels)) *this = Texture(resource, sampling.description());
  }
  /** The same for one slice of pitched memory. */
  template <typename T>
  explicit Texture(const PitchedSpan<T>& memory, const Sampling& sampling = {},
                   unsigned channels = 1) {
    const Extent size = memory.extent();
    if (!whole_texels(size.width, size.depth, channels)) return;
    CUDA_RESOURCE_DESC resource{};
    resource.resType = CU_RESOURCE_TYPE_PITCH2D;
    resource.res.pitch2D = {memory.get(),          array_format<T>(), channels,
                            size.width / channels, size.height,       memory.pitch()};
    *this = Texture(resource, sampling.description());
  }

 private:
  static bool whole_texels(std::size_t width, std::size_t depth, unsigned channels) {
    return (channels != 0 && width % channels == 0 && depth == 1) ||
           CUDALOAD_REJECT(CUDA_ERROR_INVALID_VALUE, "Texture",
                           "It needs one slice of whole texels, not ", depth, " with rows of ",
                           width, " elements in ", channels, " channels.");
  }
};

/** Owns a surface object. */
class Surface : public Owner<Surface, detail::SurfaceTraits> {
 public:
  using Owner::Owner;

  /** Reads and writes an array that was made with `CUDA_ARRAY3D_SURFACE_LDST`. */
  explicit Surface(const ArrayView& array) {
    const CUDA_RESOURCE_DESC resource = detail::resource_of(array.get());
    CUsurfObject surface = 0;
    if (CUDALOAD_CHECK(cuSurfObjectCreate(&surface, &resource),
                       "The array needs CUDA_ARRAY3D_SURFACE_LDST."))
      own(surface, nullptr, {array.get()});
  }
};

CUDALOAD_END_NAMESPACE
