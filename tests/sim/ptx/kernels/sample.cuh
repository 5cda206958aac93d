// What the sample kernels share. Each takes random words, and zeroed words for its results and for
// its own use. Its name ends in its numbers of blocks and threads.
#pragma once

#if defined(__clang__) && !defined(__NVCC__)
// Clang is given none of NVIDIA's headers.
#include <__clang_cuda_builtin_vars.h>
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __threadfence __nvvm_membar_gl
#define __syncwarp() __nvvm_bar_warp_sync(~0U)
#define __shfl_xor_sync(mask, value, by) __nvvm_shfl_sync_bfly_i32(mask, value, by, 31)
#define __ballot_sync __nvvm_vote_ballot_sync
#define __popc __builtin_popcount
#define __float_as_uint(value) __builtin_bit_cast(unsigned, value)
#define fmaf __builtin_fmaf
#define sqrtf __nvvm_sqrt_rn_f
#define atomicAdd(place, value) unsigned(__nvvm_atom_add_gen_i((int*)(place), value))
#define atomicExch(place, value) unsigned(__nvvm_atom_xchg_gen_i((int*)(place), value))
#define atomicCAS(place, old, value) unsigned(__nvvm_atom_cas_gen_i((int*)(place), old, value))
#endif

#define NOT_INLINED __attribute__((noinline))

struct Images {
  unsigned long long blended, bytes, volume, buffer, layers, surface, cube, cubes;
};

#define SAMPLE(name) \
  extern "C" __global__ void name(const unsigned* in, unsigned* out, unsigned* work, Images images)

__device__ inline unsigned thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

/// From 0 to 1.
__device__ inline float fraction(unsigned word) { return float(word >> 8) / 16777216.0F; }
