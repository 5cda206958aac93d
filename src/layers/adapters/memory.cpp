#include "layers/adapters/adapter.hpp"

namespace cudaload::layers::adapters {
namespace {

// Calls an older entry point with the device number that stands for a location.
template <typename Call>
int at_device(Slot slot, Location location, Call call) {
  switch (location.type) {
    case Location::none: return CUDA_ERROR_INVALID_VALUE;
    case Location::host: return call(cpu_device);
    // A negative number would be taken for the CPU.
    case Location::device: return location.id < 0 ? CUDA_ERROR_INVALID_DEVICE : call(location.id);
  }
  return refuse(slot, "a location other than a device or the host");
}

int advise_v2(U64 address, std::size_t bytes, Advice advice, Location location) {
  if (advice == set_read_mostly || advice == unset_read_mostly ||
      advice == unset_preferred_location) {
    if (location.type != Location::none) location.type = Location::host;
  }
  const int result = at_device(cuMemAdvise_v2, location, [&](int device) {
    return served[cuMemAdvise](address, bytes, advice, device);
  });
  // The two variants report a device that does not exist differently.
  return result == CUDA_ERROR_INVALID_DEVICE ? CUDA_ERROR_INVALID_VALUE : result;
}

template <bool per_thread>
int prefetch_v2(U64 address, std::size_t bytes, Location location, unsigned flags, void* stream) {
  if (flags != 0) return CUDA_ERROR_INVALID_VALUE;
  return at_device(CUDALOAD_FLAVOUR(cuMemPrefetchAsync_v2), location, [&](int device) {
    return served[CUDALOAD_FLAVOUR(cuMemPrefetchAsync)](address, bytes, device, stream);
  });
}

// The newer batches refuse a null stream in both flavours.
bool takes_batches(void* stream) {
  return reinterpret_cast<std::uintptr_t>(stream) > legacy_stream;
}

template <bool per_thread>
int copy_batch_v2(const U64* to, const U64* from, const std::size_t* sizes, std::size_t count,
                  const CopyAttributes* attributes, const std::size_t* starts,
                  std::size_t attribute_count, void* stream) {
  if (!takes_batches(stream)) return CUDA_ERROR_INVALID_VALUE;
  std::size_t failed_at = 0;
  return served[CUDALOAD_FLAVOUR(cuMemcpyBatchAsync)](to, from, sizes, count, attributes, starts,
                                                      attribute_count, &failed_at, stream);
}

// Whether each copy has attributes: the starts rise from zero and stay below the count.
bool cover_batch(const CopyAttributes* attributes, const std::size_t* starts,
                 std::size_t attribute_count, std::size_t count) {
  if (attributes == nullptr || starts == nullptr || attribute_count == 0) return false;
  const std::size_t* end = starts + attribute_count;
  return starts[0] == 0 && end[-1] < count &&
         std::adjacent_find(starts, end, std::greater_equal<>()) == end;
}

// With no batches at all, copies in stream order do the same. The other attributes are hints.
template <bool per_thread>
int copy_one_by_one(const U64* to, const U64* from, const std::size_t* sizes, std::size_t count,
                    const CopyAttributes* attributes, const std::size_t* starts,
                    std::size_t attribute_count, void* stream) {
  if (!takes_batches(stream) || to == nullptr || from == nullptr || sizes == nullptr ||
      !cover_batch(attributes, starts, attribute_count, count)) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  for (const auto* each = attributes; each != attributes + attribute_count; ++each) {
    if (each->order == CopyAttributes::during_call || each->flags > CopyAttributes::overlap_hint) {
      return refuse(CUDALOAD_FLAVOUR(cuMemcpyBatchAsync_v2),
                    "reading the source during the call, or an unknown flag,");
    }
    if (each->order != CopyAttributes::stream && each->order != CopyAttributes::any) {
      return CUDA_ERROR_INVALID_VALUE;
    }
  }
  for (std::size_t i = 0; i < count; ++i) {
    const int result = served[CUDALOAD_FLAVOUR(cuMemcpyAsync)](to[i], from[i], sizes[i], stream);
    if (result != CUDA_SUCCESS) return result;
  }
  return CUDA_SUCCESS;
}

template <bool per_thread>
int copy_3d_batch_v2(std::size_t count, void* operations, U64 flags, void* stream) {
  if (!takes_batches(stream)) return CUDA_ERROR_INVALID_VALUE;
  std::size_t failed_at = 0;
  return served[CUDALOAD_FLAVOUR(cuMemcpy3DBatchAsync)](count, operations, &failed_at, flags,
                                                        stream);
}

}  // namespace

void for_each_memory_adapter(const AdapterVisitor& visit) {
  CUDALOAD_ADAPT(cuMemAdvise_v2, cuMemAdvise, advise_v2);
  CUDALOAD_ADAPT_BOTH(cuMemPrefetchAsync_v2, cuMemPrefetchAsync, prefetch_v2);
  CUDALOAD_ADAPT_BOTH(cuMemcpyBatchAsync_v2, cuMemcpyBatchAsync, copy_batch_v2);
  CUDALOAD_ADAPT_BOTH(cuMemcpyBatchAsync_v2, cuMemcpyAsync, copy_one_by_one);
  CUDALOAD_ADAPT_BOTH(cuMemcpy3DBatchAsync_v2, cuMemcpy3DBatchAsync, copy_3d_batch_v2);
}

}  // namespace cudaload::layers::adapters
