// Runs short pieces of PTX on the simulator.
#pragma once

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

constexpr const char* ptx_header = ".version 8.0\n.target sm_80\n.address_size 64\n";

/// A module with the kernel "k". Its body finds its argument in %data, its thread's and its block's
/// numbers in %t and %b, and the addresses of its thread's word of the argument and of the shared
/// array "tile" in %own and %cell. %r0 to %r7, %d0 to %d3 and %p0 to %p3 are free.
inline std::string module_around(const std::string& body, const std::string& before = "") {
  return ptx_header + before + R"(
.visible .entry k(.param .u64 data) {
  .reg .b32 %t, %b, %cell, %r<8>; .reg .b64 %data, %own, %d<4>; .reg .pred %p<4>;
  .shared .align 16 .b32 tile[64];
  ld.param.u64 %data, [data]; mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x;
  mov.u32 %r0, %ntid.x; mad.lo.u32 %r0, %r0, %b, %t; mad.wide.u32 %own, %r0, 4, %data;
  mov.u32 %cell, tile; mad.lo.u32 %cell, %t, 4, %cell;
)" + body +
         "\n}\n";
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
