/** @file
 *  CUDA's turn with a registered resource. Failures are reported as error.hpp says; resource.hpp
 *  has the rules for threads.
 */
#pragma once

#include <cudaload/array.hpp>
#include <cudaload/graphics/resource.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace graphics {

/** A mapping that someone else owns. What it gives is valid only while that lasts. */
class MappingView : public HandleView<CUgraphicsResource> {
 public:
  MappingView() = default;
  /** A resource that is mapped, and the stream on which to unmap it. */
  MappingView(CUgraphicsResource mapped, CUstream on) noexcept : HandleView(mapped), stream_(on) {}
  CUDALOAD_NO_VIEW_OF_TEMPORARY(MappingView);

  /** A buffer's memory. It is an error for an image, or if that is not whole elements. */
  template <typename T = std::uint8_t>
  [[nodiscard]] DeviceSpan<T> buffer() const {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    if (!CUDALOAD_CHECK(cuGraphicsResourceGetMappedPointer(&address, &bytes, get()))) return {};
    return DeviceSpan<std::uint8_t>(address, bytes).as<T>();
  }
  /** One layer or cube face of an image, at one mipmap level. It is an error for a buffer. */
  [[nodiscard]] ArrayView array(unsigned layer = 0, unsigned level = 0) const {
    CUarray value = nullptr;
    CUDALOAD_CHECK(cuGraphicsSubResourceGetMappedArray(&value, get(), layer, level),
                   {"Layer ", layer, ", level ", level, "."});
    return value;
  }
  /** All levels of an image. It is an error for a buffer. */
  [[nodiscard]] MipmappedArrayView mipmapped_array() const {
    CUmipmappedArray value = nullptr;
    CUDALOAD_CHECK(cuGraphicsResourceGetMappedMipmappedArray(&value, get()));
    return value;
  }
  /** The stream whose work the graphics API will wait for. */
  [[nodiscard]] StreamView stream() const noexcept { return stream_; }

 private:
  CUstream stream_ = nullptr;
};

namespace detail {

struct MappingTraits : OwnerTraits<MappingView> {
  static constexpr const char* call = "cuGraphicsUnmapResources";
  static CUresult destroy(const View& mapping) noexcept {
    CUgraphicsResource resource = mapping;
    return cuGraphicsUnmapResources(1, &resource, mapping.stream());
  }
};

// An owner has one parent, and a mapping needs two. This owns nothing but the second.
struct StreamHoldTraits : OwnerTraits<StreamView> {
  static constexpr bool in_context = false;
  static constexpr const char* call = "";
  static CUresult destroy(const View& /*stream*/) noexcept { return CUDA_SUCCESS; }
};
struct StreamHold : Owner<StreamHold, StreamHoldTraits> {
  using Owner::Owner;
};

}  // namespace detail

/** Maps a resource for a scope, and keeps it and the stream alive. Work on the stream waits for
 *  earlier graphics commands, and graphics commands after the scope wait for that work.
 */
class Mapping : public Owner<Mapping, detail::MappingTraits> {
 public:
  using Owner::Owner;

  /** It is an error if the resource is mapped already. */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM>
  explicit Mapping(const ResourceView& resource, const StreamView& on = {}) {
    // The unmapping is compiled once for all source files, so the default stream needs its name.
    CUstream named = on;
    if (!on) named = PerThread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
    hold_ = detail::StreamHold::adopt(named, nullptr, {on.get()});
    CUgraphicsResource raw = resource;
    if (hold_ && CUDALOAD_CHECK(cuGraphicsMapResources(1, &raw, named))) {
      own({raw, named}, nullptr, {raw});
    }
  }
  Mapping() = default;
  Mapping(Mapping&&) noexcept = default;
  Mapping& operator=(Mapping&&) noexcept = default;
  /** Unmaps. Never throws; see take_error(). */
  ~Mapping() { const Owner before_the_stream(std::move(*this)); }

 private:
  detail::StreamHold hold_;
};

}  // namespace graphics
CUDALOAD_END_NAMESPACE
