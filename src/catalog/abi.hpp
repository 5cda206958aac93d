// Types that are passed exactly as the driver's own are. The catalog is written in these, so the
// library's exports do not depend on any CUDA header.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace cudaload::abi {

static_assert(sizeof(void*) == 8, "CUDA drivers are 64-bit");

using Ptr = const void*;
using I32 = std::int32_t;
using U8 = std::uint8_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using F32 = float;

template <std::size_t count>
using Struct8 = std::array<U8, count>;
template <std::size_t count>
using Struct32 = std::array<U32, count>;
template <std::size_t count>
using Struct64 = std::array<U64, count>;

}  // namespace cudaload::abi
