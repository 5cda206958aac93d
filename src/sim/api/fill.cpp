// Memsets of 8, 16 and 32 bits, in one and two dimensions.
#include "sim/api/define.hpp"
#include "sim/model/submit.hpp"
#include "sim/model/transfer.hpp"

namespace cudaload::sim::api {
namespace {

template <typename T>
void fill(Call& call, Address address, std::size_t pitch, T value, std::size_t width,
          std::size_t height, std::optional<CUstream> async = std::nullopt) {
  const Ref<Stream> stream = call.stream(async.value_or(nullptr));
  Fill work = describe_fill(call, {address, pitch, value, sizeof value, width, height});
  if (is_empty(work.extent)) return;
  // A blocking memset waits only if the host can see the memory.
  if (!async && (!work.to.block->only_on_device() || always_waits(*stream->context, work.to)))
    return submit_and_wait(call, stream, std::move(work));
  submit(call, stream, std::move(work));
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
