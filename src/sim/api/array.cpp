// Arrays, and mipmapped ones.
#include <algorithm>

#include "sim/api/define.hpp"
#include "sim/model/arrays.hpp"
#include "sim/model/capture.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/model/queue.hpp"

namespace cudaload::sim::api {
namespace {

bool fits(const Device& device, std::size_t size, int attribute) {
  return size <= static_cast<std::size_t>(device.attribute(attribute));
}

void check_extent(Call& call, const Device& device, const CUDA_ARRAY3D_DESCRIPTOR& shape) {
  const bool is_layered = (shape.Flags & CUDA_ARRAY3D_LAYERED) != 0;
  call.require(
      shape.Width != 0 && (is_layered ? shape.Depth != 0 : shape.Height != 0 || shape.Depth == 0),
      "the array has no such extent.");
  const bool is_cube = (shape.Flags & CUDA_ARRAY3D_CUBEMAP) != 0;
  call.require(!is_cube || (shape.Width == shape.Height &&
                            (is_layered ? shape.Depth % 6 == 0 : shape.Depth == 6)),
               "a cube map has square faces, and six of them for each layer.");
  const bool is_volume = shape.Depth != 0 && !is_layered && !is_cube;
  call.require(fits(device, shape.Width,
                    is_volume ? CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH
                              : CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH) &&
                   fits(device, shape.Height,
                        is_volume ? CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT
                                  : CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT) &&
                   fits(device, shape.Depth, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH),
               "the array is larger than the device allows.");
}

}  // namespace

CUDALOAD_MODEL(cuArray3DCreate_v2, Call& call, CUarray* out, const CUDA_ARRAY3D_DESCRIPTOR* given) {
  const Ref<Context> context = call.context();
  CUarray& handle = call.at(out);
  const CUDA_ARRAY3D_DESCRIPTOR& shape = call.at(given);
  check_format(call, value_of(shape.Format), shape.NumChannels);
  const unsigned others =
      shape.Flags & ~unsigned{CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_SURFACE_LDST |
                              CUDA_ARRAY3D_TEXTURE_GATHER | CUDA_ARRAY3D_CUBEMAP};
  if (others != 0) call.not_modelled(compose("arrays with the flags {:#x}", others));
  check_extent(call, *context->device, shape);
  forbid_unless_relaxed(call);
  const std::size_t rows =
      std::max<std::size_t>(shape.Height, 1) * std::max<std::size_t>(shape.Depth, 1);
  auto kept = std::make_shared<CUDA_ARRAY3D_DESCRIPTOR>(shape);
  const Ref<Block> block =
      allocate(call, context, Memory::array, capped_product(row_bytes(shape), rows));
  block->array = std::move(kept);
  put_handle(handle, *block);
}

CUDALOAD_MODEL(cuArrayCreate_v2, Call& call, CUarray* out, const CUDA_ARRAY_DESCRIPTOR* given) {
  const CUDA_ARRAY_DESCRIPTOR& flat = call.at(given);
  check_format(call, value_of(flat.Format), flat.NumChannels);
  const CUDA_ARRAY3D_DESCRIPTOR shape{flat.Width, flat.Height, 0, flat.Format, flat.NumChannels, 0};
  model_cuArray3DCreate_v2(call, out, &shape);
}

CUDALOAD_MODEL(cuArray3DGetDescriptor_v2, Call& call, CUDA_ARRAY3D_DESCRIPTOR* out,
               CUarray handle) {
  call.at(out) = *get_array(call, handle)->array;
}

CUDALOAD_MODEL(cuArrayGetDescriptor_v2, Call& call, CUDA_ARRAY_DESCRIPTOR* out, CUarray handle) {
  const CUDA_ARRAY3D_DESCRIPTOR shape = *get_array(call, handle)->array;
  call.require(shape.Depth == 0, "the array has three dimensions.");
  call.at(out) = {shape.Width, shape.Height, shape.Format, shape.NumChannels};
}

CUDALOAD_RELEASE(cuArrayDestroy, handle, Call& call, CUarray handle) {
  call.require(!get_array(call, handle)->is_level, "a level belongs to its mipmapped array.");
  end_when_idle(call, [&] { return get_array(call, handle); });
}

// The levels stop at the one with a single texel, whatever their number is to be.
CUDALOAD_MODEL(cuMipmappedArrayCreate, Call& call, CUmipmappedArray* out,
               const CUDA_ARRAY3D_DESCRIPTOR* given, unsigned count) {
  CUmipmappedArray& handle = call.at(out);
  check_format(call, value_of(call.at(given).Format), given->NumChannels);
  CUDA_ARRAY3D_DESCRIPTOR shape = *given;
  const bool is_volume = (shape.Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP)) == 0;
  const Ref<Context> context = call.context();
  call.require(shape.Depth != 0 || (fits(*context->device, shape.Width,
                                         CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH) &&
                                    fits(*context->device, shape.Height,
                                         CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT)),
               "the mipmap is larger than the device allows.");
  const Ref<Mipmap> mipmap = call.add<Mipmap>(context);
  try {
    for (bool goes_on = true; goes_on && mipmap->levels.size() < std::max(count, 1U);) {
      CUarray level = nullptr;
      model_cuArray3DCreate_v2(call, &level, &shape);
      Block& block = *mipmap->levels.emplace_back(get_array(call, level));
      block.is_level = true;
      block.can_leak = false;
      const auto halve = [](std::size_t& size) { return size > 1 && (size /= 2) != 0; };
      goes_on = halve(shape.Width);
      goes_on |= halve(shape.Height);
      goes_on |= is_volume && halve(shape.Depth);
    }
  } catch (...) {
    end(call.state, mipmap, call.site.name);
    throw;
  }
  put_handle(handle, *mipmap);
}

CUDALOAD_MODEL(cuMipmappedArrayGetLevel, Call& call, CUarray* out, CUmipmappedArray handle,
               unsigned level) {
  const auto& levels = call.get<Mipmap>(handle)->levels;
  call.require(level < levels.size(), "the array has no such level.");
  put_handle(call.at(out), *levels[level]);
}

CUDALOAD_RELEASE(cuMipmappedArrayDestroy, handle, Call& call, CUmipmappedArray handle) {
  end_when_idle(call, [&] { return call.get<Mipmap>(handle); });
}

}  // namespace cudaload::sim::api
