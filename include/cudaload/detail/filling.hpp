// Sets memory to a value of any size, with the driver's calls for words of up to 4 bytes.
#pragma once

#include <cudaload/detail/transfer.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

// Sets `width` words of `word` bytes in each row.
template <bool>
CUDALOAD_LOCAL bool set_words(CUdeviceptr at, std::size_t pitch, const unsigned char* value,
                              std::size_t word, std::size_t width, std::size_t rows,
                              CUstream stream, Caller caller) {
  if (word == 1) {
    return rows == 1 ? CUDALOAD_CALL(cuMemsetD8Async(at, *value, width, stream))
                     : CUDALOAD_CALL(cuMemsetD2D8Async(at, pitch, *value, width, rows, stream));
  }
  if (word == 2) {
    unsigned short bits = 0;
    std::memcpy(&bits, value, sizeof bits);
    return rows == 1 ? CUDALOAD_CALL(cuMemsetD16Async(at, bits, width, stream))
                     : CUDALOAD_CALL(cuMemsetD2D16Async(at, pitch, bits, width, rows, stream));
  }
  unsigned bits = 0;
  std::memcpy(&bits, value, sizeof bits);
  return rows == 1 ? CUDALOAD_CALL(cuMemsetD32Async(at, bits, width, stream))
                   : CUDALOAD_CALL(cuMemsetD2D32Async(at, pitch, bits, width, rows, stream));
}

// Copies the first row to the others, doubling what is done each time.
template <bool PerThread>
CUDALOAD_LOCAL bool repeat_first_row(Side from, CUstream stream, Caller caller) {
  const std::size_t rows = from.extent.height;
  for (std::size_t done = 1; done < rows; done += from.extent.height) {
    from.extent.height = done < rows - done ? done : rows - done;
    Side to = from;
    to.address += done * from.pitch;
    if (!send_rows<PerThread>(to, from, {true, stream}, caller)) return false;
  }
  return true;
}

// The driver sets words of up to 4 bytes. A wider value is set one column of words at a time.
template <bool PerThread>
CUDALOAD_LOCAL bool fill_slice(const Side& slice, const unsigned char* value, std::size_t size,
                               CUstream stream, Caller caller) {
  const std::size_t alignment = static_cast<std::size_t>(slice.address) | slice.pitch | size;
  std::size_t word = 4;
  while (alignment % word != 0) word /= 2;
  const Extent& bytes = slice.extent;
  if (std::memcmp(value, value + word, size - word) == 0) {
    return set_words<PerThread>(slice.address, slice.pitch, value, word, bytes.width / word,
                                bytes.height, stream, caller);
  }
  for (std::size_t at = 0; at < size; at += word) {
    if (!set_words<PerThread>(slice.address + at, size, value + at, word, 1, bytes.width / size,
                              stream, caller))
      return false;
  }
  return repeat_first_row<PerThread>(slice, stream, caller);
}

template <bool PerThread>
CUDALOAD_LOCAL bool fill_side(Side side, const void* value, std::size_t size, CUstream stream,
                              Caller caller) {
  if (side.extent.empty()) return true;
  std::size_t slices = side.extent.depth;
  const std::size_t step = side.slice_rows * side.pitch;
  if (side.slice_rows == side.extent.height) {
    side.slice_rows = side.extent.height *= slices;
    slices = 1;
  }
  side.extent.depth = 1;
  for (; slices != 0; --slices, side.address += step) {
    if (!fill_slice<PerThread>(side, static_cast<const unsigned char*>(value), size, stream,
                               caller))
      return false;
  }
  return true;
}

}  // namespace detail
CUDALOAD_END_NAMESPACE
