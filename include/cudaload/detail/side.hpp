// Where the bytes of one side of a copy are, and whether two sides share any.
#pragma once

#include <cudaload/array.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

// One side of a copy in rows. Widths are in bytes.
struct Side {
  CUmemorytype type = CU_MEMORYTYPE_ARRAY;
  CUdeviceptr address = 0;
  Extent extent;
  std::size_t pitch = 0;
  std::size_t slice_rows = 0;
  CUarray array = nullptr;
  Offset offset;
  bool linear = false;  // It takes the other side's shape.
};

template <typename T>
CUDALOAD_LOCAL Side side_of(const PitchedSpan<T>& span, Caller caller) {
  Extent bytes = span.extent();
  bytes.width = bytes_for<T>(bytes.width, caller);
  return {span.type(), span.get(), bytes, span.pitch(), span.slice_rows(), nullptr, {}, false};
}

template <typename T, CUmemorytype Type>
CUDALOAD_LOCAL Side side_of(const Span<T, Type>& span, Caller caller) {
  return {Type, span.get(), {bytes_for<T>(span.size(), caller)}, 0, 0, nullptr, {}, true};
}

CUDALOAD_LOCAL inline Side side_of(const ArrayBox& box, Caller /*caller*/) {
  Side side{CU_MEMORYTYPE_ARRAY, 0, box.extent, 0, 0, box.array, box.offset, false};
  side.extent.width *= box.element_bytes;
  side.offset.x *= box.element_bytes;
  return side;
}

CUDALOAD_LOCAL inline void take_shape(Side& side, const Extent& shape) noexcept {
  if (!side.linear || shape.empty()) return;
  const std::size_t bytes = side.extent.width;
  const std::size_t rows = bytes / shape.width;
  if (bytes % shape.width != 0 || rows % shape.height != 0 || rows / shape.height != shape.depth)
    return;
  side.extent = shape;
  side.pitch = shape.width;
  side.slice_rows = shape.height;
}

// Whether two runs of that length meet.
CUDALOAD_LOCAL constexpr bool meet(CUdeviceptr a, CUdeviceptr b, std::size_t length) noexcept {
  return a - b < length || b - a < length;
}

CUDALOAD_LOCAL inline CUdeviceptr row_address(const Side& side, std::size_t y,
                                              std::size_t z) noexcept {
  return side.address + (z * side.slice_rows + y) * side.pitch;
}

// For two boxes of one layout, which start `distance` bytes apart.
CUDALOAD_LOCAL inline bool meets_shifted(const Side& side, CUdeviceptr distance) noexcept {
  const Extent& size = side.extent;
  const auto rows_meet = [&](CUdeviceptr rows) {
    if (size.depth == 1) return rows < size.height;
    const CUdeviceptr z = rows / side.slice_rows;
    const CUdeviceptr y = rows % side.slice_rows;
    return (z < size.depth && y < size.height) ||
           (z + 1 < size.depth && side.slice_rows - y < size.height);
  };
  const CUdeviceptr x = distance % side.pitch;
  return (x < size.width && rows_meet(distance / side.pitch)) ||
         (side.pitch - x < size.width && rows_meet(distance / side.pitch + 1));
}

// Walks both sides' rows in the order of their addresses.
CUDALOAD_LOCAL inline bool any_rows_meet(const Side& a, const Side& b) noexcept {
  const Extent& size = a.extent;
  const std::size_t rows = size.height * size.depth;
  for (std::size_t i = 0, j = 0; i < rows && j < rows;) {
    const CUdeviceptr in_a = row_address(a, i % size.height, i / size.height);
    const CUdeviceptr in_b = row_address(b, j % size.height, j / size.height);
    if (meet(in_a, in_b, size.width)) return true;
    ++(in_a < in_b ? i : j);
  }
  return false;
}

// The sides have the same extent, which is not empty. The host and all devices share one space of
// addresses, so the type of memory does not matter.
CUDALOAD_LOCAL inline bool overlap(const Side& a, const Side& b) noexcept {
  const Extent& size = a.extent;
  if (a.array != nullptr || b.array != nullptr) {
    return a.array == b.array && meet(a.offset.x, b.offset.x, size.width) &&
           meet(a.offset.y, b.offset.y, size.height) && meet(a.offset.z, b.offset.z, size.depth);
  }
  const Side& low = a.address < b.address ? a : b;
  const Side& high = a.address < b.address ? b : a;
  if (row_address(low, size.height - 1, size.depth - 1) + size.width <= high.address) return false;
  const bool alike =
      a.pitch == b.pitch && a.pitch != 0 && (size.depth == 1 || a.slice_rows == b.slice_rows);
  return alike ? meets_shifted(low, high.address - low.address) : any_rows_meet(a, b);
}

}  // namespace detail
CUDALOAD_END_NAMESPACE
