// What the simulator's benchmarks share.
#pragma once

#include <chrono>
#include <stdexcept>
#include <string>

/// For CUDA's and OpenCL's results alike.
inline void must(int result) {
  if (result != 0) throw std::runtime_error("Error " + std::to_string(result));
}

template <typename Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}
