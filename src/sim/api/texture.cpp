// The texture and surface objects through which kernels use arrays and memory.
#include <algorithm>

#include "sim/api/define.hpp"
#include "sim/model/arrays.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/ptx/execute/launch.hpp"

namespace cudaload::sim::api {
namespace {

using View = ptx::execute::Image;

View view_of_format(Call& call, int format, unsigned channels) {
  check_format(call, format, channels);
  View view;
  view.channel_bytes = channel_bytes(format);
  view.channels = channels;
  view.channel = format >= CU_AD_FORMAT_HALF          ? View::Channel::floating
                 : format >= CU_AD_FORMAT_SIGNED_INT8 ? View::Channel::signed_integer
                                                      : View::Channel::unsigned_integer;
  return view;
}

View view_of_array(Call& call, CUarray handle) {
  const Ref<Block> block = get_array(call, handle);
  const CUDA_ARRAY3D_DESCRIPTOR& shape = *block->array;
  View view = view_of_format(call, shape.Format, shape.NumChannels);
  view.address = block->address;
  view.extent = {shape.Width, std::max<std::size_t>(shape.Height, 1),
                 std::max<std::size_t>(shape.Depth, 1)};
  view.pitch = row_bytes(shape);
  view.is_cube = (shape.Flags & CUDA_ARRAY3D_CUBEMAP) != 0;
  return view;
}

View view_of_memory(Call& call, const Device& device, const CUDA_RESOURCE_DESC& resource,
                    bool is_buffer) {
  const auto& linear = resource.res.linear;
  const auto& pitched = resource.res.pitch2D;
  View view = is_buffer ? view_of_format(call, value_of(linear.format), linear.numChannels)
                        : view_of_format(call, value_of(pitched.format), pitched.numChannels);
  const std::size_t texel = std::size_t{view.channel_bytes} * view.channels;
  view.is_buffer = is_buffer;
  view.address = is_buffer ? linear.devPtr : pitched.devPtr;
  view.extent = {is_buffer ? linear.sizeInBytes / texel : pitched.width,
                 is_buffer ? 1 : pitched.height, 1};
  view.pitch = is_buffer ? 0 : pitched.pitchInBytes;
  const auto is_aligned = [&](std::size_t value, int attribute) {
    return value % static_cast<std::size_t>(std::max(device.attribute(attribute), 1)) == 0;
  };
  const std::size_t row = capped_product(view.extent[0], texel);
  call.require(row != 0 && view.extent[1] != 0 && (is_buffer || row <= view.pitch),
               "the texture is empty, or wider than its pitch.");
  call.require(is_aligned(view.address, CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT) &&
                   is_aligned(view.pitch, CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT),
               "the address or the pitch is not aligned as the device needs it for a texture.");
  resolve(call, view.address, capped_sum(capped_product(view.extent[1] - 1, view.pitch), row),
          Side::device, "the texture");
  return view;
}

void apply(Call& call, const CUDA_TEXTURE_DESC& texture, View& view) {
  if ((texture.flags & CU_TRSF_SRGB) != 0) call.not_modelled("sRGB textures");
  if (view.is_cube && (texture.flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0)
    call.not_modelled("seamless cube maps");
  const int filter = value_of(texture.filterMode);
  call.require(filter == CU_TR_FILTER_MODE_POINT || filter == CU_TR_FILTER_MODE_LINEAR,
               "there is no such filter mode.");
  view.normalized_coordinates =
      view.is_cube || (texture.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0;
  view.reads_integers = view.channel != View::Channel::floating &&
                        ((texture.flags & CU_TRSF_READ_AS_INTEGER) != 0 || view.channel_bytes == 4);
  view.filters = filter == CU_TR_FILTER_MODE_LINEAR && !view.reads_integers;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    view.address_modes[axis] = value_of(texture.addressMode[axis]);
    call.require(
        view.address_modes[axis] >= 0 && view.address_modes[axis] <= CU_TR_ADDRESS_MODE_BORDER,
        "there is no such address mode.");
  }
  std::memcpy(view.border.data(), texture.borderColor, sizeof view.border);
}

View view_of_mipmap(Call& call, CUmipmappedArray handle, CUDA_TEXTURE_DESC texture) {
  texture.flags |= CU_TRSF_NORMALIZED_COORDINATES;
  std::vector<View> levels;
  for (const Ref<Block>& level : call.get<Mipmap>(handle)->levels) {
    levels.push_back(view_of_array(call, pointer_to<CUarray>(level->handle)));
    apply(call, texture, levels.back());
  }
  const int filter = value_of(texture.mipmapFilterMode);
  call.require(filter == CU_TR_FILTER_MODE_POINT || filter == CU_TR_FILTER_MODE_LINEAR,
               "there is no such filter mode for the levels.");
  View view = levels.front();
  view.coarser.assign(levels.begin() + 1, levels.end());
  view.blends_levels = filter == CU_TR_FILTER_MODE_LINEAR && !view.reads_integers;
  view.level_bias = texture.mipmapLevelBias;
  view.least_level = texture.minMipmapLevelClamp;
  view.most_level = texture.maxMipmapLevelClamp;
  return view;
}

Ref<Image> add_image(Call& call, const CUDA_RESOURCE_DESC& resource, const View& view) {
  Ref<Image> image = call.add<Image>(call.context());
  image->view = std::make_shared<View>(view);
  image->resource = resource;
  return image;
}

Ref<Image> get_image(Call& call, Handle handle, bool is_surface) {
  Ref<Image> image = call.get<Image>(pointer_to(handle), CUDA_ERROR_INVALID_VALUE);
  call.require(image->view->is_surface == is_surface,
               is_surface ? "that is a texture object." : "that is a surface object.");
  return image;
}

}  // namespace

CUDALOAD_MODEL(cuTexObjectCreate, Call& call, CUtexObject* out, const CUDA_RESOURCE_DESC* given,
               const CUDA_TEXTURE_DESC* texture, const CUDA_RESOURCE_VIEW_DESC* reinterpretation) {
  const Ref<Device> device = call.context()->device;
  CUtexObject& handle = call.at(out);
  const CUDA_RESOURCE_DESC& resource = call.at(given);
  const int type = value_of(resource.resType);
  if (reinterpretation != nullptr) call.not_modelled("views of resources");
  call.require(type >= 0 && type <= CU_RESOURCE_TYPE_PITCH2D, "there is no such type of resource.");
  View view;
  if (type == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
    view = view_of_mipmap(call, resource.res.mipmap.hMipmappedArray, call.at(texture));
  } else {
    view = type == CU_RESOURCE_TYPE_ARRAY
               ? view_of_array(call, resource.res.array.hArray)
               : view_of_memory(call, *device, resource, type == CU_RESOURCE_TYPE_LINEAR);
    apply(call, call.at(texture), view);
  }
  const Ref<Image> image = add_image(call, resource, view);
  image->texture = *texture;
  handle = image->handle;
}

CUDALOAD_MODEL(cuSurfObjectCreate, Call& call, CUsurfObject* out, const CUDA_RESOURCE_DESC* given) {
  call.context();
  CUsurfObject& handle = call.at(out);
  const CUDA_RESOURCE_DESC& resource = call.at(given);
  call.require(value_of(resource.resType) == CU_RESOURCE_TYPE_ARRAY, "a surface needs an array.");
  View view = view_of_array(call, resource.res.array.hArray);
  view.is_surface = true;
  handle = add_image(call, resource, view)->handle;
}

CUDALOAD_RELEASE(cuTexObjectDestroy, handle, Call& call, CUtexObject handle) {
  if (handle != 0) end(call.state, get_image(call, handle, false), call.site.name);
}

CUDALOAD_RELEASE(cuSurfObjectDestroy, handle, Call& call, CUsurfObject handle) {
  if (handle != 0) end(call.state, get_image(call, handle, true), call.site.name);
}

CUDALOAD_MODEL(cuTexObjectGetResourceDesc, Call& call, CUDA_RESOURCE_DESC* out,
               CUtexObject handle) {
  call.at(out) = get_image(call, handle, false)->resource;
}

CUDALOAD_MODEL(cuTexObjectGetTextureDesc, Call& call, CUDA_TEXTURE_DESC* out, CUtexObject handle) {
  call.at(out) = get_image(call, handle, false)->texture;
}

CUDALOAD_MODEL(cuSurfObjectGetResourceDesc, Call& call, CUDA_RESOURCE_DESC* out,
               CUsurfObject handle) {
  call.at(out) = get_image(call, handle, true)->resource;
}

}  // namespace cudaload::sim::api
