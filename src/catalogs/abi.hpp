// Types that are passed exactly as a library's own are. The catalogs are written in these, so that
// cudaload's exports depend on no header of NVIDIA's.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace cudaload::catalogs {

static_assert(sizeof(void*) == 8, "CUDA drivers are 64-bit");

using Ptr = const void*;
using I8 = std::int8_t;
using I16 = std::int16_t;
using I32 = std::int32_t;
using I64 = std::int64_t;
using U8 = std::uint8_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using F32 = float;
using F64 = double;

template <std::size_t count>
using Struct8 = std::array<U8, count>;
template <std::size_t count>
using Struct32 = std::array<U32, count>;
template <std::size_t count>
using Struct64 = std::array<U64, count>;

}  // namespace cudaload::catalogs
