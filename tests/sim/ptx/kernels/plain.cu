// Kernels that need no library, so that any compiler can build them.
#include "sample.cuh"

SAMPLE(saxpy_16x256) {
  out[thread()] =
      __float_as_uint(fmaf(2.5F, fraction(in[thread()]), fraction(in[4096 + thread()])));
}

SAMPLE(matrix_product_16x256) {
  __shared__ float a[16][16], b[16][17];
  const unsigned x = threadIdx.x % 16, y = threadIdx.x / 16;
  const unsigned column = blockIdx.x % 4 * 16 + x, row = blockIdx.x / 4 * 16 + y;
  float sum = 0;
  for (unsigned tile = 0; tile < 64; tile += 16) {
    a[y][x] = fraction(in[row * 64 + tile + x]);
    b[y][x] = fraction(in[4096 + (tile + y) * 64 + column]);
    __syncthreads();
    for (unsigned k = 0; k < 16; ++k) sum = fmaf(a[y][k], b[k][x], sum);
    __syncthreads();
  }
  out[row * 64 + column] = __float_as_uint(sum);
}

SAMPLE(transpose_4x256) {
  extern __shared__ unsigned tile[];
  for (unsigned i = threadIdx.x; i < 1024; i += 256)
    tile[i / 32 * 33 + i % 32] = in[blockIdx.x * 1024 + i];
  __syncthreads();
  for (unsigned i = threadIdx.x; i < 1024; i += 256)
    out[blockIdx.x * 1024 + i] = tile[i % 32 * 33 + i / 32];
}

SAMPLE(heat_stencil_3x200) {
  __shared__ double cells[2][202];
  const unsigned i = threadIdx.x + 1;
  cells[0][i] = in[thread()];
  if (i < 3) cells[i - 1][0] = cells[i - 1][201] = 0;
  for (unsigned step = 0; step < 10; ++step) {
    __syncthreads();
    const double* old = cells[step % 2];
    cells[1 - step % 2][i] = (old[i - 1] + old[i] + old[i + 1]) / 3;
  }
  out[thread()] = unsigned(cells[0][i]);
}

SAMPLE(game_of_life_16x256) {
  unsigned around = 0;
  for (unsigned i = 0; i < 9; ++i)
    around += in[(thread() / 64 + i / 3 + 63) % 64 * 64 + (thread() + i % 3 + 63) % 64] & 1;
  reinterpret_cast<unsigned char*>(out)[thread()] =
      around == 3 || (around == 4 && (in[thread()] & 1));
}

SAMPLE(bitonic_sort_2x512) {
  __shared__ unsigned keys[512];
  const unsigned i = threadIdx.x;
  keys[i] = in[thread()];
  for (unsigned size = 2; size <= 512; size *= 2) {
    for (unsigned step = size / 2; step != 0; step /= 2) {
      __syncthreads();
      const unsigned other = i ^ step;
      if (other > i && (keys[i] > keys[other]) == ((i & size) == 0)) {
        const unsigned own = keys[i];
        keys[i] = keys[other];
        keys[other] = own;
      }
    }
  }
  __syncthreads();
  out[thread()] = keys[i];
}

__device__ NOT_INLINED void quicksort(unsigned* keys, int count) {
  if (count < 2) return;
  int smaller = 0;
  for (int i = 0; i < count; ++i) {
    const unsigned key = keys[i];
    if (key > keys[count - 1]) continue;
    keys[i] = keys[smaller];
    keys[smaller++] = key;
  }
  quicksort(keys, smaller - 1);
  quicksort(keys + smaller, count - smaller);
}

SAMPLE(recursive_quicksort_2x48) {
  unsigned keys[12];
  for (int i = 0; i < 12; ++i) keys[i] = in[thread() * 12 + i];
  quicksort(keys, 12);
  for (int i = 0; i < 12; ++i) out[thread() * 12 + i] = keys[i];
}

SAMPLE(tree_scan_4x128) {
  __shared__ unsigned sums[256];
  const unsigned i = threadIdx.x;
  for (unsigned k = i; k < 256; k += 128) sums[k] = in[blockIdx.x * 256 + k];
  for (unsigned step = 1; step < 256; step *= 2) {
    __syncthreads();
    if ((i + 1) * 2 * step <= 256)
      sums[(i + 1) * 2 * step - 1] += sums[(i + 1) * 2 * step - 1 - step];
  }
  for (unsigned step = 64; step != 0; step /= 2) {
    __syncthreads();
    if ((i + 1) * 2 * step + step <= 256)
      sums[(i + 1) * 2 * step + step - 1] += sums[(i + 1) * 2 * step - 1];
  }
  __syncthreads();
  for (unsigned k = i; k < 256; k += 128) out[blockIdx.x * 256 + k] = sums[k];
}

SAMPLE(reduction_with_early_exits_8x256) {
  __shared__ unsigned sums[256];
  const unsigned i = threadIdx.x;
  sums[i] = in[thread()];
  for (unsigned half = 128; half != 0; half /= 2) {
    __syncthreads();
    if (i >= half) return;
    sums[i] += sums[i + half];
  }
  out[blockIdx.x] = sums[0];
}

SAMPLE(reduction_in_warps_4x64) {
  __shared__ unsigned sums[64];
  unsigned sum = in[thread()];
  for (unsigned step = 16; step != 0; step /= 2) {
    sums[threadIdx.x] = sum;
    __syncwarp();
    sum += sums[threadIdx.x ^ step];
    __syncwarp();
    sum ^= __shfl_xor_sync(~0U, sum >> 3, step);
  }
  out[thread()] = sum;
}

SAMPLE(last_block_reduction_40x64) {
  __shared__ volatile bool is_last;  // Clang 14 would move a plain read above the barrier.
  work[64 + thread()] = in[thread()] >> 12;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicAdd(work, 1) == gridDim.x - 1;
  __syncthreads();
  if (!is_last) return;
  __threadfence();
  for (unsigned block = 0; block < gridDim.x; ++block)
    out[threadIdx.x] += work[64 + block * 64 + threadIdx.x];
  if (threadIdx.x == 0) *work = 0;
}

SAMPLE(chained_scan_backwards_12x32) {
  volatile unsigned* is_ready = work;
  const unsigned later = blockIdx.x + 1;
  while (later != gridDim.x && is_ready[later * 32 + threadIdx.x] == 0) {
  }
  __threadfence();
  out[thread()] = in[thread()] + out[later * 32 + threadIdx.x];
  __threadfence();
  is_ready[thread()] = 1;
}

SAMPLE(histogram_16x256) {
  __shared__ unsigned bins[64];
  if (threadIdx.x < 64) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[in[thread()] % 64], 1);
  __syncthreads();
  if (threadIdx.x < 64) atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

SAMPLE(compaction_by_ballot_4x128) {
  const unsigned kept = __ballot_sync(~0U, in[thread()] % 3 == 0);
  if (in[thread()] % 3 == 0)
    out[thread() / 32 * 32 + __popc(kept & ((1U << threadIdx.x % 32) - 1))] = in[thread()];
}

SAMPLE(spin_lock_within_warps_3x64) {
  while (atomicCAS(work, 0, 1) != 0) {
  }
  __threadfence();
  out[in[thread()] % 4] += in[thread()];
  __threadfence();
  atomicExch(work, 0);
}

// Odd lanes give and even lanes take, so the lanes of one warp wait for each other.
SAMPLE(lock_free_queue_4x96) {
  volatile unsigned* is_full = work + 1024;
  const unsigned slot = atomicAdd(&work[threadIdx.x % 2], 1);
  if (threadIdx.x % 2 != 0) {
    work[2048 + slot] = in[thread()];
    __threadfence();
    is_full[slot] = 1;
    return;
  }
  while (is_full[slot] == 0) {
  }
  __threadfence();
  atomicAdd(&out[work[2048 + slot] % 16], work[2048 + slot]);
}

SAMPLE(hash_set_8x128) {
  const unsigned key = in[thread()] % 700 + 1;
  for (unsigned slot = key * 2654435761U >> 22;; slot = (slot + 1) % 1024) {
    const unsigned found = atomicCAS(&work[slot], 0, key);
    if (found == 0) out[key] = 1;
    if (found == 0 || found == key) return;
  }
}

__constant__ unsigned crc_table[4] = {0, 0x76dc4190, 0xedb88320, 0x9b64c2b0};

SAMPLE(crc_2x100) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(in) + thread() * 13;
  unsigned crc = ~0U;
  for (unsigned i = 0; i < 4 * (bytes[0] % 16U); ++i)
    crc = crc >> 2 ^ crc_table[(crc ^ bytes[i / 4] >> i % 4 * 2) & 3];
  out[thread()] = ~crc;
}

SAMPLE(modular_power_2x64) {
  const unsigned long long modulus = in[thread()] | 1;
  unsigned long long base = in[1024 + thread()], power = 1;
  for (unsigned exponent = in [2048 + thread()]; exponent != 0;
       exponent /= 2, base = base * base % modulus) {
    if (exponent & 1) power = power * base % modulus;
  }
  out[thread()] =
      unsigned(power ^ static_cast<unsigned __int128>(power << 31) * (base << 30) >> 70);
}

SAMPLE(collatz_2x128) {
  for (unsigned long long n = in [thread()] % 100000 + 1; n != 1; n = n % 2 ? 3 * n + 1 : n / 2)
    ++out[thread()];
}

SAMPLE(mandelbrot_8x128) {
  const float a = float(thread() % 32) / 12 - 2, b = float(thread() / 32) / 14 - 1.1F;
  unsigned steps = 0;
  for (float x = 0, y = 0; steps < 100 && fmaf(x, x, y * y) < 4; ++steps) {
    const float next = fmaf(x, x, fmaf(-y, y, a));
    y = fmaf(2 * x, y, b);
    x = next;
  }
  out[thread()] = steps;
}

struct Vector {
  float x, y, z;
};
__device__ NOT_INLINED Vector along(Vector from, float by, Vector to) {
  return {fmaf(by, to.x, from.x), fmaf(by, to.y, from.y), fmaf(by, to.z, from.z)};
}
__device__ float dot(Vector a, Vector b) { return fmaf(a.x, b.x, fmaf(a.y, b.y, a.z * b.z)); }

SAMPLE(ray_tracing_4x128) {
  Vector origin{0.5F, 0.5F, -2},
      ray{float(thread() % 32) / 64 - 0.25F, float(thread() / 32) / 32 - 0.25F, 1};
  for (int bounce = 0; bounce < 3; ++bounce) {
    float nearest = 100;
    Vector hit{};
    for (int i = 0; i < 24; i += 3) {
      const Vector centre{fraction(in[i]), fraction(in[i + 1]), fraction(in[i + 2])};
      const Vector offset = along(centre, -1, origin);
      const float middle = dot(offset, ray) / dot(ray, ray);
      const float room = fmaf(middle, middle, (0.04F - dot(offset, offset)) / dot(ray, ray));
      if (room < 0 || middle - sqrtf(room) < 0.001F || middle - sqrtf(room) > nearest) continue;
      nearest = middle - sqrtf(room);
      hit = centre;
    }
    if (nearest == 100) return;
    origin = along(origin, nearest, ray);
    const Vector normal = along(origin, -1, hit);
    ray = along(ray, -2 * dot(ray, normal) / dot(normal, normal), normal);
    out[thread()] ^= __float_as_uint(nearest);
  }
}

struct Step {
  __device__ virtual unsigned apply(unsigned value) const { return value * 3 + 1; }
};
struct Shift : Step {
  unsigned by = 5;
  __device__ unsigned apply(unsigned value) const override { return value ^ value << by; }
};
__device__ NOT_INLINED unsigned applied(const Step& step, unsigned value) {
  return step.apply(value);
}
__device__ unsigned halved(unsigned value) { return value / 2; }
__device__ unsigned squared(unsigned value) { return value * value; }
__device__ unsigned (*functions[])(unsigned) = {halved, squared};

SAMPLE(stack_machine_2x64) {
  const Step step;
  const Shift shift;
  unsigned value = thread();
  for (unsigned code = in [thread()]; code != 0; code /= 8) {
    switch (code % 8) {
      case 0: value += 77; break;
      case 1: value = ~value; break;
      case 2: value = unsigned(int(value) / -7); break;
      case 3: value ^= in[value % 100]; break;
      case 4:
      case 5: value = functions[value % 2](value); break;
      default: value = applied(code & 1 ? step : shift, value);
    }
  }
  out[thread()] = value;
}
