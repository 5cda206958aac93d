// Memsets of 8, 16 and 32 bits, in one and two dimensions.
#include <algorithm>

#include "sim/api/define.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/queue.hpp"
#include "sim/ptx/set_bytes.hpp"

namespace cudaload::sim::api {
namespace {

template <typename T>
void fill(Call& call, Address address, std::size_t pitch, T value, std::size_t width,
          std::size_t height, std::optional<CUstream> async = std::nullopt) {
  const Ref<Stream> stream = call.stream(async.value_or(nullptr));
  if (width == 0 || height == 0) return;
  const std::size_t row_bytes = capped_product(width, sizeof value);
  call.require(address % sizeof value == 0 && (height == 1 || pitch % sizeof value == 0),
               "the address or the pitch is not a multiple of the value's size.");
  call.require(height == 1 || row_bytes <= pitch, "a row is longer than the pitch.");
  const std::size_t span = capped_sum(capped_product(height - 1, pitch), row_bytes);
  Block& block = *resolve(call, address, span, Side::device, "the destination");
  // A blocking memset waits only if the host can see the memory.
  const bool waits = !async && !block.only_on_device();
  const Mark done = submit(call, stream, pace_for(span),
                           [=, storage = block.storage, set = set_bytes_of(call.state, block),
                            offset = address - block.address](CUresult) {
                             for (std::size_t y = 0; y < height; ++y) {
                               std::fill_n(pointer_to<T*>(address + y * pitch), width, value);
                               if (set) set->mark(offset + y * pitch, row_bytes, true);
                             }
                           });
  if (waits) finish(call, *stream->context, {done});
}

}  // namespace

CUDALOAD_MODEL(cuMemsetD8_v2, Call& call, CUdeviceptr to, std::uint8_t value, std::size_t count) {
  fill(call, to, 0, value, count, 1);
}

CUDALOAD_MODEL(cuMemsetD8Async, Call& call, CUdeviceptr to, std::uint8_t value, std::size_t count,
               CUstream stream) {
  fill(call, to, 0, value, count, 1, stream);
}

CUDALOAD_MODEL(cuMemsetD2D8_v2, Call& call, CUdeviceptr to, std::size_t pitch, std::uint8_t value,
               std::size_t width, std::size_t height) {
  fill(call, to, pitch, value, width, height);
}

CUDALOAD_MODEL(cuMemsetD2D8Async, Call& call, CUdeviceptr to, std::size_t pitch, std::uint8_t value,
               std::size_t width, std::size_t height, CUstream stream) {
  fill(call, to, pitch, value, width, height, stream);
}

CUDALOAD_MODEL(cuMemsetD16_v2, Call& call, CUdeviceptr to, std::uint16_t value, std::size_t count) {
  fill(call, to, 0, value, count, 1);
}

CUDALOAD_MODEL(cuMemsetD16Async, Call& call, CUdeviceptr to, std::uint16_t value, std::size_t count,
               CUstream stream) {
  fill(call, to, 0, value, count, 1, stream);
}

CUDALOAD_MODEL(cuMemsetD2D16_v2, Call& call, CUdeviceptr to, std::size_t pitch, std::uint16_t value,
               std::size_t width, std::size_t height) {
  fill(call, to, pitch, value, width, height);
}

CUDALOAD_MODEL(cuMemsetD2D16Async, Call& call, CUdeviceptr to, std::size_t pitch,
               std::uint16_t value, std::size_t width, std::size_t height, CUstream stream) {
  fill(call, to, pitch, value, width, height, stream);
}

CUDALOAD_MODEL(cuMemsetD32_v2, Call& call, CUdeviceptr to, std::uint32_t value, std::size_t count) {
  fill(call, to, 0, value, count, 1);
}

CUDALOAD_MODEL(cuMemsetD32Async, Call& call, CUdeviceptr to, std::uint32_t value, std::size_t count,
               CUstream stream) {
  fill(call, to, 0, value, count, 1, stream);
}

CUDALOAD_MODEL(cuMemsetD2D32_v2, Call& call, CUdeviceptr to, std::size_t pitch, std::uint32_t value,
               std::size_t width, std::size_t height) {
  fill(call, to, pitch, value, width, height);
}

CUDALOAD_MODEL(cuMemsetD2D32Async, Call& call, CUdeviceptr to, std::size_t pitch,
               std::uint32_t value, std::size_t width, std::size_t height, CUstream stream) {
  fill(call, to, pitch, value, width, height, stream);
}

}  // namespace cudaload::sim::api
