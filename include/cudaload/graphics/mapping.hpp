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
  CUDALOAD_LOCAL MappingView() = default;
  /** A resource that is mapped, and the stream on which to unmap it. */
  CUDALOAD_LOCAL MappingView(CUgraphicsResource mapped, CUstream on) noexcept
      : HandleView(mapped), stream_(on) {}
  CUDALOAD_NO_VIEW_OF_TEMPORARY(MappingView);

  /** A buffer's memory. It is an error for an image, or if that is not whole elements. */
  template <typename T = std::uint8_t>
  [[nodiscard]] CUDALOAD_LOCAL DeviceSpan<T> buffer(Caller caller = Caller::here()) const& {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    if (!CUDALOAD_CALL(cuGraphicsResourceGetMappedPointer(&address, &bytes, get())))
      return cudaload::detail::failed<DeviceSpan<T>>();
    return DeviceSpan<std::uint8_t>(address, bytes).as<T>(caller);
  }
  /** One layer or cube face of an image, at one mipmap level. It is an error for a buffer. */
  [[nodiscard]] CUDALOAD_LOCAL ArrayView array(unsigned layer = 0, unsigned level = 0,
                                               Caller caller = Caller::here()) const& {
    CUarray value = nullptr;
    CUDALOAD_CALL(cuGraphicsSubResourceGetMappedArray(&value, get(), layer, level),
                  {"Layer ", layer, ", level ", level, "."});
    return value != nullptr ? ArrayView(value) : cudaload::detail::failed<ArrayView>();
  }
  /** All levels of an image. It is an error for a buffer. */
  [[nodiscard]] CUDALOAD_LOCAL MipmappedArrayView
  mipmapped_array(Caller caller = Caller::here()) const& {
    CUmipmappedArray value = nullptr;
    CUDALOAD_CALL(cuGraphicsResourceGetMappedMipmappedArray(&value, get()));
    return value;
  }
  /** The stream whose work the graphics API will wait for. */
  [[nodiscard]] CUDALOAD_LOCAL StreamView stream() const noexcept { return stream_; }

 private:
  CUstream stream_ = nullptr;
};

namespace detail {

struct MappingTraits : OwnerTraits<MappingView>, cudaload::detail::BuiltIn {
  CUDALOAD_LOCAL static void describe(const View& mapping, cudaload_resource_info& info) noexcept {
    info.kind = CUDALOAD_KIND_MAPPING;
    info.handle = mapping.get();
    info.number = reinterpret_cast<std::uintptr_t>(mapping.stream().get());
  }
};

// An owner has one parent, and a mapping needs two. This owns nothing but the second.
struct StreamHoldTraits : OwnerTraits<StreamView> {
  static constexpr bool in_context = false;
  static constexpr const char* call = "";
  CUDALOAD_LOCAL static CUresult destroy(const View& /*stream*/) noexcept { return CUDA_SUCCESS; }
};
struct StreamHold : Owner<StreamHold, StreamHoldTraits> {
  CUDALOAD_OWNER(StreamHold);
  /** Owns nothing. */
  CUDALOAD_LOCAL StreamHold() = default;
};

}  // namespace detail

/** Maps a resource for a scope, and keeps it and the stream alive. Work on the stream waits for
 *  earlier graphics commands, and graphics commands after the scope wait for that work.
 */
class Mapping : public Owner<Mapping, detail::MappingTraits> {
 public:
  /** Owns nothing. */
  CUDALOAD_LOCAL explicit Mapping(NoHandle /*tag*/) noexcept {}
  CUDALOAD_NOT_ON_TEMPORARY(Mapping, buffer, Caller caller = Caller::here());
  CUDALOAD_NOT_ON_TEMPORARY(Mapping, array, unsigned = 0, unsigned = 0,
                            Caller caller = Caller::here());
  CUDALOAD_NOT_ON_TEMPORARY(Mapping, mipmapped_array, Caller caller = Caller::here());

  /** It is an error if the resource is mapped already. */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM>
  CUDALOAD_LOCAL explicit Mapping(const ResourceView& resource, const StreamView& on = {},
                                  Caller caller = Caller::here()) {
    cudaload_capture_catch_up();
    const cudaload::detail::StreamUse<PerThread> use(on, "Mapping", caller);
    if (!use) return;
    // The unmapping is compiled once for all source files, so the default stream needs its name.
    CUstream named = cudaload::detail::named<PerThread>(on);
    hold_ = detail::StreamHold::adopt(named, nullptr, {on.get()}, caller);
    CUgraphicsResource raw = resource;
    if (hold_ && CUDALOAD_CALL(cuGraphicsMapResources(1, &raw, named))) {
      own(caller, {raw, named}, nullptr, {raw});
    }
  }
  CUDALOAD_LOCAL Mapping() = default;
  CUDALOAD_LOCAL Mapping(Mapping&&) noexcept = default;
  CUDALOAD_LOCAL Mapping& operator=(Mapping&&) noexcept = default;
  /** Unmaps. Never throws; see take_error(). */
  CUDALOAD_LOCAL ~Mapping() { const Owner before_the_stream(std::move(*this)); }

 private:
  detail::StreamHold hold_;
};

}  // namespace graphics
CUDALOAD_END_NAMESPACE
