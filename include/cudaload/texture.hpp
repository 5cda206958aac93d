/** @file
 *  Texture and surface objects, made in the current context. Pass one to a launch as it is. Each
 *  keeps alive the Array or MipmappedArray that it was made from. Failures are reported as
 *  error.hpp says; owner.hpp has the rules for threads.
 */
#pragma once

#include <cudaload/array.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** How a texture is read. The defaults give the stored elements, at their own coordinates. A
 *  setting that the hardware would ignore for a texture is an error.
 */
struct Sampling {
  CUfilter_mode filter = CU_TR_FILTER_MODE_POINT;  ///< Within and between levels.
  CUaddress_mode address = CU_TR_ADDRESS_MODE_CLAMP;
  bool normalized_coordinates = false;  ///< From 0 to 1, which wrapping and mirroring need.
  bool normalized_values = false;       ///< 8- and 16-bit integers are read as 0 (or -1) to 1.

  /** The same for the C API, to refine further. */
  [[nodiscard]] CUDALOAD_LOCAL CUDA_TEXTURE_DESC description() const noexcept {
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

// TextureView and SurfaceView stay as small as the handle, which a kernel's struct may hold.
struct ObjectView : TextureView, Fallible {
  CUDALOAD_HANDLE_VIEW(ObjectView, CUtexObject);
  CUDALOAD_LOCAL constexpr ObjectView(const TextureView& view) noexcept : HandleView(view) {}
};

struct TextureTraits : OwnerTraits<ObjectView> {
  static constexpr const char* call = "cuTexObjectDestroy";
  CUDALOAD_LOCAL static CUresult destroy(const View& texture) noexcept {
    return cuTexObjectDestroy(texture);
  }
};

struct SurfaceTraits : OwnerTraits<ObjectView> {
  static constexpr const char* call = "cuSurfObjectDestroy";
  CUDALOAD_LOCAL static CUresult destroy(const View& surface) noexcept {
    return cuSurfObjectDestroy(surface);
  }
};

// The driver accepts each of these, and then reads the texture in another way. Null for none.
CUDALOAD_LOCAL inline const char* ignored_setting(CUresourcetype type, CUarray_format format,
                                                  const Sampling& sampling) noexcept {
  const bool wide = format == CU_AD_FORMAT_UNSIGNED_INT32 || format == CU_AD_FORMAT_SIGNED_INT32;
  const bool narrow = format == CU_AD_FORMAT_UNSIGNED_INT8 || format == CU_AD_FORMAT_SIGNED_INT8 ||
                      format == CU_AD_FORMAT_UNSIGNED_INT16 || format == CU_AD_FORMAT_SIGNED_INT16;
  const bool filters = sampling.filter == CU_TR_FILTER_MODE_LINEAR;
  const bool repeats =
      sampling.address == CU_TR_ADDRESS_MODE_WRAP || sampling.address == CU_TR_ADDRESS_MODE_MIRROR;
  if (wide && sampling.normalized_values)
    return "normalized_values needs integers of 8 or 16 bits, and these have 32.";
  if (filters && (wide || narrow) && !sampling.normalized_values)
    return "A linear filter needs floats, or integers with normalized_values.";
  if (type == CU_RESOURCE_TYPE_LINEAR && (filters || repeats || sampling.normalized_coordinates))
    return "Linear memory is read by index, with no filter, wrapping or normalized coordinates.";
  if (repeats && !sampling.normalized_coordinates)
    return "Wrapping and mirroring need normalized_coordinates.";
  return nullptr;
}

CUDALOAD_LOCAL inline CUDA_RESOURCE_DESC resource_of(CUarray array) noexcept {
  CUDA_RESOURCE_DESC resource{};
  resource.resType = CU_RESOURCE_TYPE_ARRAY;
  resource.res.array.hArray = array;
  return resource;
}

CUDALOAD_LOCAL inline CUDA_RESOURCE_DESC resource_of(CUmipmappedArray array) noexcept {
  CUDA_RESOURCE_DESC resource{};
  resource.resType = CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
  resource.res.mipmap.hMipmappedArray = array;
  return resource;
}

}  // namespace detail

/** Owns a texture object. */
class Texture : public Owner<Texture, detail::TextureTraits> {
 public:
  CUDALOAD_OWNER(Texture);
  /** Owns nothing. */
  CUDALOAD_LOCAL Texture() = default;

  /** From the C API's descriptions. */
  CUDALOAD_LOCAL Texture(const CUDA_RESOURCE_DESC& resource, const CUDA_TEXTURE_DESC& sampling,
                         Caller caller = Caller::here()) {
    ResourceKey source{};
    if (resource.resType == CU_RESOURCE_TYPE_ARRAY) source.handle = resource.res.array.hArray;
    if (resource.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY)
      source.handle = resource.res.mipmap.hMipmappedArray;
    CUtexObject texture = 0;
    if (CUDALOAD_CALL(cuTexObjectCreate(&texture, &resource, &sampling, nullptr)))
      own(caller, texture, nullptr, source);
    expect(true);
  }
  /** Reads an array. */
  CUDALOAD_LOCAL explicit Texture(const ArrayView& array, const Sampling& sampling = {},
                                  Caller caller = Caller::here()) {
    sample(detail::resource_of(array.get()), array.descriptor(caller).Format, sampling, caller);
    expect(true);
  }
  /** Reads a mipmapped array, always with normalized coordinates. */
  CUDALOAD_LOCAL explicit Texture(const MipmappedArrayView& array, Sampling sampling = {},
                                  Caller caller = Caller::here()) {
    sampling.normalized_coordinates = true;
    if (const ArrayView first = array.level(0, caller))
      sample(detail::resource_of(array.get()), first.descriptor(caller).Format, sampling, caller);
    expect(true);
  }
  /** Reads linear memory, which must last while kernels use it, as texels of `channels` elements.
   */
  template <typename T>
  CUDALOAD_LOCAL explicit Texture(const DeviceSpan<T>& memory, const Sampling& sampling = {},
                                  unsigned channels = 1, Caller caller = Caller::here()) {
    CUDA_RESOURCE_DESC resource{};
    resource.resType = CU_RESOURCE_TYPE_LINEAR;
    resource.res.linear = {memory.get(), array_format<T>(), channels, memory.size_bytes()};
    if (whole_texels(memory.size(), 1, channels, caller))
      sample(resource, array_format<T>(), sampling, caller);
    expect(true);
  }
  /** The same for one slice of pitched memory. */
  template <typename T>
  CUDALOAD_LOCAL explicit Texture(const PitchedSpan<T>& memory, const Sampling& sampling = {},
                                  unsigned channels = 1, Caller caller = Caller::here()) {
    const Extent size = memory.extent();
    if (whole_texels(size.width, size.depth, channels, caller)) {
      CUDA_RESOURCE_DESC resource{};
      resource.resType = CU_RESOURCE_TYPE_PITCH2D;
      resource.res.pitch2D = {memory.get(),          array_format<T>(), channels,
                              size.width / channels, size.height,       memory.pitch()};
      sample(resource, array_format<T>(), sampling, caller);
    }
    expect(true);
  }

  /** A texture does not keep linear or pitched memory alive, so that cannot be a temporary. */
  template <typename Self, typename Traits, typename = typename Traits::View::element_type>
  explicit Texture(const Owner<Self, Traits>&& memory, const Sampling& sampling = {},
                   unsigned channels = 1, Caller caller = Caller::here()) = delete;

 private:
  CUDALOAD_LOCAL void sample(const CUDA_RESOURCE_DESC& resource, CUarray_format format,
                             const Sampling& sampling, Caller caller) {
    if (const char* why = detail::ignored_setting(resource.resType, format, sampling)) {
      CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "Texture", why);
    } else {
      *this = Texture(resource, sampling.description(), caller);
    }
  }

  CUDALOAD_LOCAL static bool whole_texels(std::size_t width, std::size_t depth, unsigned channels,
                                          Caller caller) {
    return (channels != 0 && width % channels == 0 && depth == 1) ||
           CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "Texture",
                           "It needs one slice of whole texels, not ", depth, " with rows of ",
                           width, " elements in ", channels, " channels.");
  }
};

/** Owns a surface object. */
class Surface : public Owner<Surface, detail::SurfaceTraits> {
 public:
  CUDALOAD_OWNER(Surface);
  /** Owns nothing. */
  CUDALOAD_LOCAL Surface() = default;

  /** Reads and writes an array that was made with `CUDA_ARRAY3D_SURFACE_LDST`. */
  CUDALOAD_LOCAL explicit Surface(const ArrayView& array, Caller caller = Caller::here()) {
    const CUDA_RESOURCE_DESC resource = detail::resource_of(array.get());
    CUsurfObject surface = 0;
    if (CUDALOAD_CALL(cuSurfObjectCreate(&surface, &resource),
                      "The array needs CUDA_ARRAY3D_SURFACE_LDST."))
      own(caller, surface, nullptr, {array.get()});
    expect(true);
  }
};

CUDALOAD_END_NAMESPACE
