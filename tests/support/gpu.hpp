#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cudaload/cudaload.hpp>

#include "support/hardware.hpp"

namespace test {

/// Initializes CUDA. Without a GPU the test cannot run; with one, it fails unless cudaload works.
inline cudaload::Status require_gpu() {
  require_visible_gpu();
  const auto cuda = cudaload::init();
  if (!cuda) FAIL("The machine has a GPU, but cudaload::init() failed. " << cuda.message());
  if (cuda.simulated()) FAIL("This test needs the real driver, and got the simulated one.");
  return cuda;
}

}  // namespace test
