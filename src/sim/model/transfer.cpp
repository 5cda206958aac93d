#include "sim/model/transfer.hpp"

#include <algorithm>

#include "sim/model/arrays.hpp"
#include "sim/model/heap.hpp"
#include "sim/ptx/set_bytes.hpp"

namespace cudaload::sim::model {
namespace {

constexpr const char* destination = "the destination";
constexpr const char* source = "the source";

std::size_t span_of(const Place& place, const Extent& extent) {
  const std::size_t last_row = capped_sum(capped_product(extent.depth - 1, place.slice),
                                          capped_product(extent.height - 1, place.pitch));
  return capped_sum(place.offset, capped_sum(last_row, extent.width));
}

void find_memory(Call& call, Place& place, const Extent& extent, const char* role) {
  const bool may_be_pageable =
      place.type == CU_MEMORYTYPE_HOST || place.type == CU_MEMORYTYPE_UNIFIED;
  const std::size_t span = span_of(place, extent);
  Block* first = resolve(call, place.address, span,
                         may_be_pageable && !place.block ? Side::anywhere : Side::device, role);
  if (first == nullptr) return;
  place.block = shared(*first);
  place.further.clear();
  for (Block* block = first;; place.further.push_back(shared(*block))) {
    if (block->kind == Memory::mapped) {
      const int needed =
          role == destination ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_READ;
      const auto allows = [&](const auto& each) { return each.second >= needed; };
      if (std::none_of(block->access.begin(), block->access.end(), allows))
        call.invalid(
            compose("{} is in {}, and cuMemSetAccess has not allowed that.", role, *block));
    }
    if (block->address + block->size - place.address >= span) return;
    block = live_block(call.state, block->address + block->size);
  }
}

// A graph's node stays good when its addresses are mapped anew.
void take_hold(Call& call, Place& place, const Extent& extent, const char* role) {
  if (!place.block) return;
  if (place.block->kind == Memory::mapped) find_memory(call, place, extent, role);
  require_usable(call, *place.block);
  place.storage = place.block->storage;
  place.set = set_bytes_of(call.state, *place.block);
}

/// One end as the structures for 2D and 3D copies give it.
struct Side3D {
  const CUmemorytype& type;
  const void* host;
  Address device;
  CUarray array;
  std::size_t pitch;
  std::size_t rows;  ///< In each slice.
  std::size_t x;
  std::size_t y;
  std::size_t z;
};

Place locate(Call& call, Side3D side, Extent extent, const char* role) {
  Place place = unified(side.device);
  switch (value_of(side.type)) {
    case CU_MEMORYTYPE_HOST: place = on_host(side.host); break;
    case CU_MEMORYTYPE_DEVICE: place = on_device(side.device); break;
    case CU_MEMORYTYPE_UNIFIED: break;
    case CU_MEMORYTYPE_ARRAY: {
      const Ref<Block> array = get_array(call, side.array);
      place = {array->address, CU_MEMORYTYPE_ARRAY};
      side.pitch = row_bytes(*array->array);
      side.rows = std::max<std::size_t>(array->array->Height, 1);
      break;
    }
    default: call.invalid(compose("{} has no memory type.", role));
  }
  const bool has_slices = extent.depth > 1 || side.z != 0;
  const bool has_rows = has_slices || extent.height > 1 || side.y != 0;
  if ((has_rows || side.pitch != 0) && capped_sum(side.x, extent.width) > side.pitch) {
    call.violation(CUDA_ERROR_INVALID_VALUE, CUDALOAD_SIM_OUT_OF_BOUNDS,
                   compose("{} bytes from column {} do not fit the pitch of {}, {}.", extent.width,
                           side.x, role, side.pitch));
  }
  if (has_slices && capped_sum(side.y, extent.height) > side.rows) {
    call.violation(CUDA_ERROR_INVALID_VALUE, CUDALOAD_SIM_OUT_OF_BOUNDS,
                   compose("{} rows from row {} do not fit the height of {}, {}.", extent.height,
                           side.y, role, side.rows));
  }
  place.pitch = side.pitch;
  place.slice =
      capped_product(side.pitch, has_slices || side.rows >= side.y + extent.height ? side.rows : 0);
  place.offset = capped_sum(capped_product(side.z, place.slice),
                            capped_sum(capped_product(side.y, side.pitch), side.x));
  return place;
}

// The opposite, for the members of either end.
template <typename Host>
void spell(const Place& place, CUmemorytype& type, Host& host, CUdeviceptr& device, CUarray& array,
           std::array<std::size_t*, 5> pitch_rows_xyz) {
  type = place.type;
  if (type == CU_MEMORYTYPE_HOST) {
    host = pointer_to(place.address);
  } else if (type == CU_MEMORYTYPE_ARRAY) {
    put_handle(array, *place.block);
  } else {
    device = place.address;
  }
  const auto [pitch, rows, x, y, z] = pitch_rows_xyz;
  *pitch = place.pitch;
  *rows = place.pitch != 0 ? place.slice / place.pitch : 0;
  *z = place.slice != 0 ? place.offset / place.slice : 0;
  *y = place.pitch != 0 ? (place.offset - *z * place.slice) / place.pitch : 0;
  *x = place.offset - *z * place.slice - *y * place.pitch;
}

template <typename T>
void fill_row(Address row, std::size_t bytes, std::uint32_t value) {
  std::fill_n(pointer_to<T*>(row), bytes / sizeof(T), static_cast<T>(value));
}

}  // namespace

Copy describe_copy(Call& call, Place to, Place from, Extent extent) {
  if (!is_empty(extent)) {
    find_memory(call, to, extent, destination);
    find_memory(call, from, extent, source);
  }
  return {std::move(to), std::move(from), extent};
}

Copy describe_copy(Call& call, const CUDA_MEMCPY3D& shape) {
  const CUDA_MEMCPY3D& s = shape;
  const Extent extent{s.WidthInBytes, s.Height, s.Depth};
  if (is_empty(extent)) return {unified(0), unified(0), extent};
  Place to = locate(call,
                    {s.dstMemoryType, s.dstHost, s.dstDevice, s.dstArray, s.dstPitch, s.dstHeight,
                     s.dstXInBytes, s.dstY, s.dstZ},
                    extent, destination);
  Place from = locate(call,
                      {s.srcMemoryType, s.srcHost, s.srcDevice, s.srcArray, s.srcPitch, s.srcHeight,
                       s.srcXInBytes, s.srcY, s.srcZ},
                      extent, source);
  return describe_copy(call, std::move(to), std::move(from), extent);
}

Fill describe_fill(Call& call, const CUDA_MEMSET_NODE_PARAMS& shape) {
  const unsigned size = shape.elementSize;
  call.require(size == 1 || size == 2 || size == 4, "an element has 1, 2 or 4 bytes.");
  Fill fill{
      on_device(shape.dst), {capped_product(shape.width, size), shape.height}, shape.value, size};
  if (is_empty(fill.extent)) return fill;
  fill.to.pitch = shape.pitch;
  call.require(shape.dst % size == 0 && (shape.height == 1 || shape.pitch % size == 0),
               "the address or the pitch is not a multiple of the value's size.");
  call.require(shape.height == 1 || fill.extent.width <= shape.pitch,
               "a row is longer than the pitch.");
  find_memory(call, fill.to, fill.extent, destination);
  return fill;
}

void take_hold(Call& call, Copy& copy) {
  take_hold(call, copy.to, copy.extent, destination);
  take_hold(call, copy.from, copy.extent, source);
}

void take_hold(Call& call, Fill& fill) { take_hold(call, fill.to, fill.extent, destination); }

CUDA_MEMCPY3D shape_of(const Copy& copy) {
  CUDA_MEMCPY3D s{};
  spell(copy.to, s.dstMemoryType, s.dstHost, s.dstDevice, s.dstArray,
        {&s.dstPitch, &s.dstHeight, &s.dstXInBytes, &s.dstY, &s.dstZ});
  spell(copy.from, s.srcMemoryType, s.srcHost, s.srcDevice, s.srcArray,
        {&s.srcPitch, &s.srcHeight, &s.srcXInBytes, &s.srcY, &s.srcZ});
  s.WidthInBytes = copy.extent.width;
  s.Height = copy.extent.height;
  s.Depth = copy.extent.depth;
  return s;
}

CUDA_MEMSET_NODE_PARAMS shape_of(const Fill& fill) {
  return {fill.to.address,
          fill.to.pitch,
          fill.value,
          fill.value_bytes,
          fill.extent.width / fill.value_bytes,
          fill.extent.height};
}

Address end_of(const Place& place, const Extent& extent) {
  return place.address + span_of(place, extent);
}

void move_bytes(const Copy& copy) {
  const Place& to = copy.to;
  const Place& from = copy.from;
  const std::size_t width = copy.extent.width;
  for_each_row(copy.extent, [&](std::size_t y, std::size_t z) {
    std::memmove(pointer_to(to.row(y, z)), pointer_to(from.row(y, z)), width);
    if (!to.set) return;
    const std::size_t offset = to.row(y, z) - to.block->address;
    if (from.set)
      return to.set->copy(offset, *from.set, from.row(y, z) - from.block->address, width);
    to.set->mark(offset, width, true);
  });
}

void set_bytes(const Fill& fill) {
  const auto write = fill.value_bytes == 1   ? fill_row<std::uint8_t>
                     : fill.value_bytes == 2 ? fill_row<std::uint16_t>
                                             : fill_row<std::uint32_t>;
  const Place& to = fill.to;
  for_each_row(fill.extent, [&](std::size_t y, std::size_t z) {
    write(to.row(y, z), fill.extent.width, fill.value);
    if (to.set) to.set->mark(to.row(y, z) - to.block->address, fill.extent.width, true);
  });
}

Place stage(const Copy& copy) {
  const auto [width, height, depth] = copy.extent;
  Ref<void> storage(operator new(capped_product(width, capped_product(height, depth))),
                    [](void* own) { operator delete(own); });
  Place staged{number_of(storage.get()), CU_MEMORYTYPE_HOST, width, width * height};
  staged.storage = std::move(storage);
  move_bytes({staged, copy.from, copy.extent});
  return staged;
}

}  // namespace cudaload::sim::model
