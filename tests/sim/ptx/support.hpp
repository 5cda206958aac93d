// Runs short pieces of PTX on the simulator.
#pragma once

#include "sim/ptx/text.hpp"
#include "sim/support.hpp"

namespace test {

inline std::string sample_path(const std::string& name) {
  return (build_folder() / "samples" / name).string();
}

/// The path of kernels that the build has compiled, if it could.
inline std::string sample(const std::string& name) {
  if (!std::filesystem::exists(sample_path(name)))
    SKIP("Clang or nvcc is missing, and this needs the CUDA toolkit.");
  return sample_path(name);
}

inline CUfunction kernel_around(const std::string& body, const std::string& before = "") {
  CUmodule module = nullptr;
  const CUresult result = cuModuleLoadData(&module, module_around(body, before).c_str());
  if (result != CUDA_SUCCESS)
    FAIL("Error " << result << ": " << sim::take_findings().at(0).message);
  return get(cuModuleGetFunction, module, "k");
}

inline CUdeviceptr zeros(std::size_t words) {
  const CUdeviceptr memory = allocate(4 * words);
  OK(cuMemsetD32(memory, 0, words));
  return memory;
}

/// Launches a kernel of one pointer, and returns what waiting for it does.
inline CUresult run_kernel(CUfunction function, CUdeviceptr data, unsigned block = 64,
                           unsigned grid = 1, unsigned shared = 0) {
  void* argument = &data;
  OK(cuLaunchKernel(function, grid, 1, 1, block, 1, 1, shared, nullptr, &argument, nullptr));
  return cuCtxSynchronize();
}

/// Runs the body on a fresh simulator, with a zeroed word for each thread.
inline CUresult run_body(const std::string& body, unsigned block = 64, unsigned grid = 1,
                         const std::string& before = "") {
  start();
  return run_kernel(kernel_around(body, before), zeros(std::size_t{block} * grid), block, grid);
}

inline void expect_in_kernel(sim::Kind kind, const std::string& words) {
  expect_finding(kind, "cuLaunchKernel", words);
}

inline void expect_no_finding() { CHECK_THAT(sim::take_findings(), IsEmpty()); }

}  // namespace test
