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
