// The same source is CUDA for the simulator and OpenCL C for Oclgrind.
#ifdef __OPENCL_VERSION__
#define KERNEL(name) __kernel void name(__global const float* in, __global float* out)
#define SHARED __local
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define THREAD (unsigned)get_local_id(0)
#define BLOCK (unsigned)get_group_id(0)
#else
#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out)
#define SHARED __shared__
#define SYNC() __syncthreads()
#define THREAD threadIdx.x
#define BLOCK blockIdx.x
#endif

#define INDEX (BLOCK * 256 + THREAD)

KERNEL(saxpy) { out[INDEX] += 2 * in[INDEX]; }

// Of two matrices of 128 x 128.
KERNEL(tiled_product) {
  SHARED float a[16][16];
  SHARED float b[16][16];
  const unsigned x = THREAD % 16, y = THREAD / 16;
  const unsigned column = BLOCK % 8 * 16 + x, row = BLOCK / 8 * 16 + y;
  float sum = 0;
  for (unsigned tile = 0; tile < 128; tile += 16) {
    a[y][x] = in[row * 128 + tile + x];
    b[y][x] = in[(128 + tile + y) * 128 + column];
    SYNC();
    for (unsigned k = 0; k < 16; ++k) sum += a[y][k] * b[k][x];
    SYNC();
  }
  out[row * 128 + column] = sum;
}

// Neighbouring threads loop for very different times.
KERNEL(collatz) {
  unsigned steps = 0;
  for (unsigned n = INDEX + 1; n != 1; n = n % 2 != 0 ? 3 * n + 1 : n / 2) ++steps;
  out[INDEX] = (float)steps;
}

// Each thread takes its own path through its own array.
KERNEL(insertion_sort) {
  float keys[12];
  for (unsigned i = 0; i < 12; ++i) {
    const float key = in[INDEX * 12 + i];
    unsigned at = i;
    for (; at != 0 && keys[at - 1] > key; --at) keys[at] = keys[at - 1];
    keys[at] = key;
  }
  out[INDEX] = keys[THREAD % 12];
}

KERNEL(bitonic_sort) {
  SHARED float keys[256];
  keys[THREAD] = in[INDEX];
  for (unsigned size = 2; size <= 256; size *= 2) {
    for (unsigned step = size / 2; step != 0; step /= 2) {
      SYNC();
      const unsigned other = THREAD ^ step;
      if (other > THREAD && (keys[THREAD] > keys[other]) == ((THREAD & size) == 0)) {
        const float own = keys[THREAD];
        keys[THREAD] = keys[other];
        keys[other] = own;
      }
    }
  }
  SYNC();
  out[INDEX] = keys[THREAD];
}

// No two lanes read near each other.
KERNEL(gather) { out[INDEX] = in[INDEX * 2654435761U >> 12]; }

#ifndef __OPENCL_VERSION__
// These show how atomics on global memory scale with the cores.
KERNEL(histogram) {
  const unsigned value = unsigned(in[INDEX]) + INDEX * 2654435761U;
  atomicAdd((unsigned*)out + 1 + (value >> 16), 1);
  if (THREAD == 0) atomicMax((unsigned*)out, value >> 16);
}

KERNEL(float_sum) {
  float sum = 0;
  for (unsigned i = INDEX; i < 1U << 20; i += 256 * 64) sum += sqrtf(in[i]);
  for (unsigned step = 16; step != 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  SHARED float sums[8];
  if (THREAD % 32 == 0) sums[THREAD / 32] = sum;
  SYNC();
  if (THREAD < 8) atomicAdd(out, sums[THREAD]);
}

// These show what the checks keep for other ways to touch memory.
KERNEL(bytes) { ((char*)out)[INDEX] = ((const char*)in)[INDEX]; }

KERNEL(pixels) {
  for (unsigned i = 0; i < 3; ++i) ((char*)out)[INDEX * 3 + i] ^= char(i + 1);
}

KERNEL(halves) { ((short*)out)[INDEX] += ((const short*)in)[INDEX]; }

KERNEL(written_then_read) {
  out[INDEX] = float(THREAD);
  SYNC();
  if (out[INDEX ^ 255] < 0) out[0] = 0;
}

KERNEL(word_in_16) { out[INDEX * 16] = in[INDEX * 16]; }

KERNEL(word_in_256) { out[INDEX * 256] = in[INDEX * 256]; }

KERNEL(scattered_bytes) {
  unsigned place = INDEX * 2654435761U % (1U << 23);
  place = (place ^ place >> 11) * 2654435761U % (1U << 23);
  ((char*)out)[place] = 1;
}
#endif
