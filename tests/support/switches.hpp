// The environment variables that steer the tests. Both throw if their value is neither on nor off.
#pragma once

namespace test {

/// CUDALOAD_TEST_REQUIRE_GPU: a GPU test that cannot run fails, and is not skipped.
bool gpu_is_required();

/// CUDALOAD_TEST_FAULT_GPU: the tests that fault the GPU on purpose may run.
bool gpu_may_fault();

}  // namespace test
