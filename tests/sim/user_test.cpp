// The tests that docs/testing.md shows. Each loads its own driver, so each needs its own process.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_container_properties.hpp>
#include <cudaload/sim.hpp>

#include "support/process.hpp"

namespace {

// The code under test: it needs three buffers, and otherwise says why it stays on the CPU.
std::string choose_backend(const char* driver) {
  const auto cuda = cudaload::init(CUDA_VERSION, {driver, "cuMemAllocAsync"});
  if (!cuda) return std::string("cpu: ") + name(cuda.reason());
  CUcontext context = nullptr;
  if (cuDevicePrimaryCtxRetain(&context, 0) != CUDA_SUCCESS) return "cpu: no context";
  CUresult result = cuCtxSetCurrent(context);
  std::vector<CUdeviceptr> buffers(3);
  for (CUdeviceptr& buffer : buffers) {
    if (result == CUDA_SUCCESS) result = cuMemAlloc(&buffer, 1024);
  }
  for (const CUdeviceptr buffer : buffers) cuMemFree(buffer);
  cuDevicePrimaryCtxRelease(0);
  return result == CUDA_SUCCESS ? "gpu" : "cpu: error " + std::to_string(result);
}

}  // namespace

namespace sim = cudaload::sim;
using Catch::Matchers::IsEmpty;

TEST_CASE("With no driver, the work stays on the CPU") {
  if (!test::isolated()) return;
  CHECK(choose_backend("none") == "cpu: no_driver");
}

TEST_CASE("With an old driver, the work stays on the CPU") {
  if (!test::isolated()) return;
  sim::set_driver_version(11000);
  CHECK(choose_backend("sim") == "cpu: missing_entry_point");
}

TEST_CASE("Out of memory on the third call leaks nothing") {
  sim::start();
  sim::fail("cuMemAlloc", CUDA_ERROR_OUT_OF_MEMORY, 3);
  CHECK(choose_backend("sim") == "cpu: error 2");
  CHECK_THAT(sim::take_findings(), IsEmpty());
  CHECK(choose_backend("sim") == "gpu");
}

TEST_CASE("No failing call makes it leak") {
  sim::start();
  const sim::Sweep sweep = sim::fail_each_call([] { choose_backend("sim"); });
  CHECK(sweep.failed_calls > 8);
  CHECK_THAT(sweep.findings, IsEmpty());
}
