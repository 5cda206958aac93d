// Kernels that use CUB, cooperative groups, libcu++ and the maths library. The results of those
// whose names start with "about" are approximate floating-point numbers.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cub/agent/single_pass_scan_operators.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cuda/atomic>
#include <cuda/barrier>

#include "sample.cuh"

namespace cg = cooperative_groups;

struct Less {
  __device__ bool operator()(unsigned a, unsigned b) const { return a < b; }
};
struct Sum {
  __device__ unsigned operator()(unsigned a, unsigned b) const { return a + b; }
};

SAMPLE(cub_radix_sort_2x128) {
  using Sort = cub::BlockRadixSort<unsigned, 128, 4, unsigned>;
  __shared__ Sort::TempStorage storage;
  unsigned keys[4], values[4] = {0, 1, 2, thread()};
  cub::LoadDirectBlocked(threadIdx.x, in + blockIdx.x * 512, keys);
  Sort(storage).Sort(keys, values, 0, 12);
  for (int i = 0; i < 4; ++i) out[thread() * 4 + i] = keys[i] + values[i];
}

SAMPLE(cub_merge_sort_of_a_part_2x64) {
  using Sort = cub::BlockMergeSort<unsigned, 64, 3>;
  __shared__ Sort::TempStorage storage;
  unsigned keys[3];
  cub::LoadDirectBlocked(threadIdx.x, in + blockIdx.x * 192, keys, 150, ~0U);
  Sort(storage).Sort(keys, Less{}, 150, ~0U);
  cub::StoreDirectBlocked(threadIdx.x, out + blockIdx.x * 192, keys, 150);
}

SAMPLE(cub_scan_of_a_part_3x96) {
  using Load = cub::BlockLoad<unsigned, 96, 5, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<unsigned, 96>;
  using Store = cub::BlockStore<unsigned, 96, 5, cub::BLOCK_STORE_TRANSPOSE>;
  __shared__ union {
    Load::TempStorage load;
    Scan::TempStorage scan;
    Store::TempStorage store;
  } storage;
  unsigned items[5];
  Load(storage.load).Load(in + blockIdx.x * 480, items, 401);
  __syncthreads();
  Scan(storage.scan).ExclusiveSum(items, items);
  __syncthreads();
  Store(storage.store).Store(out + blockIdx.x * 480, items, 401);
}

SAMPLE(cub_reductions_4x200) {
  using ByWarps = cub::BlockReduce<unsigned long long, 200>;
  using ByRaking = cub::BlockReduce<unsigned, 200, cub::BLOCK_REDUCE_RAKING>;
  __shared__ ByWarps::TempStorage first;
  __shared__ ByRaking::TempStorage second;
  const unsigned long long wide = ByWarps(first).Sum(in[thread()], 77);
  const unsigned narrow = ByRaking(second).Reduce(in[thread()], Sum{}, 150);
  if (threadIdx.x == 0) out[blockIdx.x] = unsigned(wide >> 16) ^ narrow;
}

SAMPLE(cub_histogram_2x64) {
  using Histogram = cub::BlockHistogram<unsigned char, 64, 4, 256, cub::BLOCK_HISTO_SORT>;
  __shared__ Histogram::TempStorage storage;
  __shared__ unsigned bins[256];
  unsigned char items[4];
  cub::LoadDirectBlocked(threadIdx.x, reinterpret_cast<const unsigned char*>(in) + blockIdx.x * 256,
                         items);
  Histogram(storage).Histogram(items, bins);
  __syncthreads();
  for (unsigned i = threadIdx.x; i < 256; i += 64) out[blockIdx.x * 256 + i] = bins[i];
}

SAMPLE(cooperative_cub_look_back_40x64) {
  using Tiles = cub::ScanTileState<unsigned>;
  using Prefix = cub::TilePrefixCallbackOp<unsigned, Sum, Tiles>;
  using Scan = cub::BlockScan<unsigned, 64>;
  __shared__ Prefix::TempStorage for_prefix;
  __shared__ Scan::TempStorage for_scan;
  Tiles tiles;
  tiles.Init(gridDim.x, work, 4096);
  tiles.InitializeStatus(gridDim.x);
  cg::this_grid().sync();
  unsigned sum = 0, total = 0;
  if (blockIdx.x == 0) {
    Scan(for_scan).InclusiveScan(in[thread()], sum, Sum{}, total);
    if (threadIdx.x == 0) tiles.SetInclusive(0, total);
  } else {
    Prefix prefix(tiles, for_prefix, Sum{}, blockIdx.x);
    Scan(for_scan).InclusiveScan(in[thread()], sum, Sum{}, prefix);
  }
  out[thread()] = sum;
}

SAMPLE(cooperative_stencil_8x64) {
  const cg::grid_group grid = cg::this_grid();
  out[thread()] = in[thread()];
  for (int step = 0; step < 6; ++step) {
    grid.sync();
    const unsigned* from = step % 2 ? work : out;
    (step % 2 ? out : work)[thread()] =
        from[(thread() + 100) % 512] * 3 + from[(thread() + 511) % 512];
  }
}

SAMPLE(group_tiles_2x128) {
  const auto small = cg::tiled_partition<8>(cg::this_thread_block());
  const auto large = cg::tiled_partition<64>(cg::this_thread_block());
  out[thread()] = cg::reduce(small, in[thread()], cg::greater<unsigned>()) +
                  cg::inclusive_scan(small, in[thread()]) + small.shfl_up(thread(), 3) +
                  cg::reduce(large, in[thread()], cg::plus<unsigned>());
}

SAMPLE(group_partitions_2x64) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const auto alike = cg::labeled_partition(warp, in[thread()] % 5);
  out[thread()] = cg::exclusive_scan(alike, in[thread()]) + alike.shfl(thread(), alike.size() - 1);
}

SAMPLE(asynchronous_copies_2x64) {
  __shared__ alignas(16) unsigned stages[2][256];
  const cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, stages[0], in, cuda::aligned_size_t<16>(1024));
  for (unsigned step = 1; step < 5; ++step) {
    cg::memcpy_async(block, stages[step % 2], in + 256 * step, cuda::aligned_size_t<16>(1024));
    cg::wait_prior<1>(block);
    out[thread()] += stages[1 - step % 2][in[thread()] % 256];
    block.sync();
  }
  cg::wait(block);
}

SAMPLE(split_barrier_2x96) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ unsigned copied[96], made[96];
  if (threadIdx.x == 0) init(&barrier, 96);
  __syncthreads();
  for (unsigned step = 0; step < 3; ++step) {
    cuda::memcpy_async(&copied[threadIdx.x], in + thread() + step, cuda::aligned_size_t<4>(4),
                       barrier);
    made[threadIdx.x] = thread() * step;
    barrier.wait(barrier.arrive());
    out[thread()] += copied[95 - threadIdx.x] ^ made[(threadIdx.x + 40) % 96];
    barrier.arrive_and_wait();
  }
}

SAMPLE(named_barriers_2x64) {
  __shared__ unsigned passed[32];
  for (unsigned step = 0; step < 3; ++step) {
    if (threadIdx.x < 32) {
      passed[threadIdx.x] = in[thread() + step];
      asm volatile("bar.arrive 1, 64; bar.sync 2, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      out[thread()] += passed[63 - threadIdx.x];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
}

SAMPLE(ticket_lock_3x40) {
  cuda::atomic_ref<unsigned, cuda::thread_scope_device> next(work[0]), served(work[8]);
  const unsigned ticket = next.fetch_add(1, cuda::memory_order_relaxed);
  while (served.load(cuda::memory_order_acquire) != ticket) __nanosleep(20);
  out[in[thread()] % 3] += in[thread()];
  served.store(ticket + 1, cuda::memory_order_release);
}

SAMPLE(linked_lists_1x40) {
  struct Node {
    unsigned value;
    Node* next;
  }* head = nullptr;
  for (unsigned i = in [thread()] % 5; i != 0; --i) head = new Node{in[thread() + i], head};
  while (Node* node = head) {
    out[thread()] = out[thread()] * 31 + node->value;
    head = node->next;
    delete node;
  }
}

SAMPLE(half_precision_2x128) {
  const __half2 a = __floats2half2_rn(fraction(in[thread()]), -3 * fraction(in[thread() + 1]));
  const __nv_bfloat16 b = __float2bfloat16(fraction(in[thread() + 2]));
  const __half2 c = __hmax2(__hfma2(a, __lowhigh2highlow(a), a), __hneg2(a));
  out[thread()] = (__half_as_ushort(__low2half(c)) << 16 | __half_as_ushort(__high2half(c))) ^
                  __bfloat16_as_ushort(__hfma(b, b, b));
}

SAMPLE(about_single_maths_1x32) {
  const float x = 4 * fraction(in[thread()]) + 0.1F;
  const float all[] = {sinf(x * 1e6F), expf(x) + logf(x), powf(x, 2.7F) + cbrtf(x),
                       erff(x) + atan2f(x, 2) + tgammaf(x)};
  for (int i = 0; i < 4; ++i) out[thread() * 4 + i] = __float_as_uint(all[i]);
}

SAMPLE(about_double_maths_1x32) {
  const double x = 4 * fraction(in[thread()]) + 0.1;
  const double all[] = {cos(x * 1e12), exp(x) + log1p(x), pow(x, -1.3) + rsqrt(x),
                        erfc(x) + asinh(x) + j0(x) + fmod(x, 0.3)};
  // The low digits of each, which single precision would lose.
  for (int i = 0; i < 4; ++i)
    out[thread() * 4 + i] = __float_as_uint(float(1 + remainder(all[i] * 1e6, 1.0) / 4));
}

SAMPLE(about_blended_texture_1x64) {
  out[thread()] = __float_as_uint(tex2D<float>(images.blended, float(in[thread()] % 160) / 64 - 1,
                                               float(in[thread()] / 160 % 160) / 64 - 1));
}

SAMPLE(texture_fetches_2x128) {
  const float x = 24 * fraction(in[thread()]) - 4, y = 24 * fraction(in[thread() + 1]) - 4;
  const float4 colour = tex2D<float4>(images.bytes, x, y);
  const float4 corners =
      tex2Dgather<float4>(images.blended, float(in[thread()] % 64) / 64 + 0.001F, 0.4F);
  const unsigned all[] = {
      __float_as_uint(colour.x),
      __float_as_uint(colour.w),
      tex3D<unsigned>(images.volume, x / 8, y / 8, x - y),
      tex1Dfetch<unsigned>(images.buffer, int(thread()) * 2 - 20),
      tex2DLayered<unsigned>(images.layers, x, y, thread() % 4),
      __float_as_uint(corners.x) + 3 * __float_as_uint(corners.y) + 5 * __float_as_uint(corners.z)};
  for (int i = 0; i < 6; ++i) out[thread() * 6 + i] = all[i];
}

// Whole numbers, so that some directions point at an edge or a corner.
__device__ inline float3 direction(unsigned word) {
  return {float(word % 15) - 7, float(word / 15 % 15) - 7, float(word / 225 % 8) * 2 - 7};
}

SAMPLE(about_blended_cube_texture_1x128) {
  const float3 to = direction(in[thread()]);
  out[thread()] = __float_as_uint(texCubemap<float>(images.cube, to.x, to.y, to.z));
}

SAMPLE(cube_layers_2x128) {
  const float3 to = direction(in[thread()]);
  const uint4 texel =
      texCubemapLayered<uint4>(images.cubes, to.x * 1.01F, to.y, to.z, thread() % 3);
  out[thread()] = texel.x + 3 * texel.y + 5 * texel.z + 7 * texel.w;
}

SAMPLE(padded_structures_2x64) {
  struct Padded {
    char letter;
    double number;
    unsigned words[3];
  };
  __shared__ Padded passed[64];
  passed[threadIdx.x].letter = char(in[thread()]);
  passed[threadIdx.x].number = thread();
  for (unsigned& word : passed[threadIdx.x].words) word = in[thread()];
  __syncthreads();
  Padded* const kept = reinterpret_cast<Padded*>(work) + thread();
  *kept = passed[63 - threadIdx.x];
  __syncthreads();
  out[thread()] = kept->words[2] + unsigned(kept->number);
}

SAMPLE(surface_mirror_1x256) {
  const int x = threadIdx.x % 16, y = threadIdx.x / 16;
  surf2Dwrite(in[thread()], images.surface, 4 * x, y);
  __syncthreads();
  out[thread()] = surf2Dread<unsigned>(images.surface, 4 * (18 - x), y - 2, cudaBoundaryModeZero) +
                  surf2Dread<unsigned>(images.surface, 4 * (y + 3), x - 2, cudaBoundaryModeClamp);
}
