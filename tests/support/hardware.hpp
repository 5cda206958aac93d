// What a GPU test needs of the machine. None of this asks cudaload or touches CUDA, so a broken
// loader cannot turn a failure into a skip.
#pragma once

#include <string>

/// The tags of a test that faults the GPU on purpose. The dot hides it from a plain run.
#define GPU_FAULT_TAGS "[.][gpu_fault]"

namespace test {

/// Ends a GPU test that lacks something: with a skip, or under CUDALOAD_TEST_REQUIRE_GPU a failure.
/// The evidence must not come from cudaload.
[[noreturn]] void cannot_run(const std::string& why);

/// Calls cannot_run() unless the machine has an NVIDIA GPU.
void require_gpu_hardware();

/// The same, and also if CUDA_VISIBLE_DEVICES hides every GPU.
void require_visible_gpu();

/// Whether a search for the driver, or for another of its libraries, may find the machine's own.
bool machine_has(const std::string& library);
inline bool machine_has_driver() { return machine_has("libcuda.so.1"); }

/// Begins a test with GPU_FAULT_TAGS. It skips the test unless CUDALOAD_TEST_FAULT_GPU is on.
void require_leave_to_fault();

}  // namespace test
