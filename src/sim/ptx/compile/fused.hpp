// A product and a sum with one rounding, in the host's rounding mode.
#pragma once

#include <cmath>

namespace cudaload::sim::ptx::compile {

// MinGW's own function rounds more than once, so the processor's instruction is asked for by name.
#if defined(__MINGW32__) && defined(__x86_64__)
[[gnu::target("fma")]] inline float fused_by_processor(float a, float b, float c) {
  return __builtin_fmaf(a, b, c);
}
[[gnu::target("fma")]] inline double fused_by_processor(double a, double b, double c) {
  return __builtin_fma(a, b, c);
}

template <typename T>
T fused_multiply_add(T a, T b, T c) {
  return __builtin_cpu_supports("fma") ? fused_by_processor(a, b, c) : std::fma(a, b, c);
}
#else
template <typename T>
T fused_multiply_add(T a, T b, T c) {
  return std::fma(a, b, c);
}
#endif

}  // namespace cudaload::sim::ptx::compile
