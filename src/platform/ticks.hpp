// The processor's own clock, which is read in a fraction of the time that the system's takes.
#pragma once

#include <chrono>
#include <cstdint>

#if defined(_M_X64)
#include <intrin.h>
#endif

namespace cudaload::platform {

/// Counts at a steady rate, which is the same on every core and has to be measured.
inline std::uint64_t ticks() {
#if defined(_M_X64)
  return __rdtsc();
#elif defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#else
  return static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
#endif
}

}  // namespace cudaload::platform
