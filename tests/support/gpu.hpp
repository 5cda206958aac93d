#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cudaload/cudaload.hpp>

namespace test {

/// Initializes CUDA, or skips the test where there is no real GPU.
inline cudaload::Status require_gpu() {
  const auto cuda = cudaload::init();
  if (!cuda || cuda.simulated()) SKIP("This test needs a GPU. " << cuda.message());
  return cuda;
}

}  // namespace test
