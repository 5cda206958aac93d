// Cases that skip or fail on purpose, for gpu_rules_test.cpp to run. None of them uses a GPU.
#include "support/gpu.hpp"
#include "support/process.hpp"

TEST_CASE("hardware", "[gpu]") {
  test::require_gpu_hardware();
  SUCCEED();
}

TEST_CASE("driver", "[gpu]") { test::require_gpu(); }

TEST_CASE("precondition", "[gpu]") { test::cannot_run("It lacks a widget."); }

TEST_CASE("plain skip", "[gpu]") { SKIP("It lacks a widget."); }

TEST_CASE("isolated", "[gpu]") {
  if (test::isolated()) test::cannot_run("It lacks a widget.");
}

TEST_CASE("not for a GPU") { SKIP("It lacks a widget."); }

TEST_CASE("fault", GPU_FAULT_TAGS) {
  if (!test::isolated()) return;
  test::require_leave_to_fault();
  FAIL("It would have faulted.");
}
