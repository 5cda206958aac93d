// What the fake driver and the fake libnvcuvid, which are one module, share with the tests.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace fake {

struct State {
  std::recursive_mutex mutex;
  std::map<std::string, int> calls;
  std::map<const void*, std::string> live;  ///< Objects that were made and not yet destroyed.
  std::vector<std::string> misuse;          ///< Calls that a real driver would punish.
  int calls_until_failure = 0;              ///< The call that brings it to zero fails.
  bool has_vp9_and_av1 = false;
  bool is_capturing = false;  ///< A stream that the legacy one waits for.

  unsigned register_flags = 0;
  CUDA_EXTERNAL_MEMORY_HANDLE_DESC memory{};
  CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC semaphore{};
  CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS signal{};
  CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS wait{};
};

/// The size of every mapped graphics buffer.
constexpr std::size_t buffer_bytes = 256;

/// Byte `x` of row `y` in a plane of the picture with that number, before cropping.
constexpr std::uint8_t pixel_byte(unsigned picture, unsigned plane, unsigned x, unsigned y) {
  return static_cast<std::uint8_t>(picture * 31 + plane * 101 + x * 3 + y * 7);
}

}  // namespace fake
