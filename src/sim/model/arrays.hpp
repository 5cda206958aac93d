// CUDA arrays. Each is a block whose rows lie one after another, and its handle is the block's.
#pragma once

#include "sim/model/call.hpp"

namespace cudaload::sim::model {

/// The size of one channel, or zero for a format that is not modelled.
inline unsigned channel_bytes(int format) {
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8: return 1;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF: return 2;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT: return 4;
    default: return 0;
  }
}

inline void check_format(Call& call, int format, unsigned channels) {
  call.require(format > 0, "there is no such format.");
  if (channel_bytes(format) == 0) call.not_modelled(compose("the format {:#x}", format));
  call.require(channels == 1 || channels == 2 || channels == 4,
               "an element has 1, 2 or 4 channels.");
}

inline std::size_t row_bytes(const CUDA_ARRAY3D_DESCRIPTOR& array) {
  return array.Width * array.NumChannels * channel_bytes(array.Format);
}

inline Ref<Block> get_array(Call& call, CUarray handle) {
  Ref<Block> block = call.get<Block>(handle);
  if (!block->array)
    call.invalid(compose("{} is not an array.", *block), CUDA_ERROR_INVALID_HANDLE);
  return block;
}

}  // namespace cudaload::sim::model
