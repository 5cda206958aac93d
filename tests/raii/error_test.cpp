#include <cudaload/sim.hpp>

#include "support.hpp"
#include "support/build_facts.hpp"

using namespace cudaload;
using test::says;

namespace {

test::Outcome run_without_driver(const std::string& name,
                                 const std::vector<std::string>& words = {}) {
  return test::run(test::program(name), words, {{"CUDALOAD_DRIVER", "none"}});
}

}  // namespace

TEST_CASE("A note joins strings and integers") {
  CHECK(detail::join({"a", std::string("b"), std::string_view("cd", 1), -1, " ", UINT64_MAX,
                      INT64_MIN}) == "abc-1 18446744073709551615-9223372036854775808");
}

TEST_CASE("An error carries the loader's diagnosis") {
  if (test::isolated({{"CUDALOAD_DRIVER", "none"}})) {
    const Error error = ERROR_OF(Device::count());
    CHECK(error == CUDA_ERROR_NO_DEVICE);
    CHECK(error.diagnosis() == std::string(init().message()));
    CHECK_SAYS(init().message(), Stream());
  }
  if (test::isolated({{"CUDALOAD_HIDE", "cuMemPoolCreate"}})) {
    test::start_simulator();
    CHECK_THAT(ERROR_OF(MemoryPool(Device::at(0))).diagnosis(), says("cuMemPoolCreate is hidden"));
    CHECK_SAYS("CurrentContext", DeviceBuffer<int>(1));
  }
}

SIMULATOR_CASE("A handler takes the place of throwing") {
  static std::vector<int> codes;
  codes.clear();
  const ErrorHandler log = [](const Error& error) { codes.push_back(error.code()); };
  CHECK(set_error_handler(log) == nullptr);
  sim::fail("cuMemAlloc", CUDA_ERROR_OUT_OF_MEMORY);
  const DeviceBuffer<int> buffer(10);
  const bool checked = CUDALOAD_CHECK(CUDA_ERROR_NOT_FOUND);
  CHECK(set_error_handler(nullptr) == log);
  CHECK(buffer.empty());
  CHECK_FALSE(checked);
  CHECK(codes == std::vector<int>{CUDA_ERROR_OUT_OF_MEMORY, CUDA_ERROR_NOT_FOUND});
  CHECK_THROWS_AS(CUDALOAD_CHECK(CUDA_ERROR_NOT_FOUND), Error);
}

TEST_CASE("Without exceptions, errors go to the handler or are kept, and nothing is printed") {
  const test::Outcome kept = run_without_driver("raii_bare");
  CHECK(test::lines(kept.out).size() == 2);
  CHECK_THAT(kept.out, says("made 0, done 0, size 0") && says("kept CUDA_ERROR_NO_DEVICE"));
  CHECK(kept.err.empty());
  CHECK(kept.status == 0);
  CHECK_THAT(run_without_driver("raii_bare", {"log"}).out,
             says("cuInit(0)") && says("cuMemAlloc(") && says("kept CUDA_SUCCESS"));
  CHECK(run_without_driver("raii_bare", {"exit"}).status == CUDA_ERROR_NO_DEVICE);
}

TEST_CASE("A launch allocates nothing") {
  CHECK(test::lines(run_without_driver("raii_bare", {"launch"}).out) ==
        std::vector<std::string>{"0 allocations, argument 42"});
}

TEST_CASE("abort prints its reason and ends host code, with NDEBUG too") {
  const test::Outcome outcome = run_without_driver("raii_bare", {"abort"});
  CHECK(outcome.status != 0);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, says("bare.cpp:") && says("out of patience"));
}

#ifndef _WIN32
TEST_CASE("abort.cuh refuses an old toolkit in plain words") {
  const test::Outcome outcome =
      test::run_tool(test::cxx_compiler,
                     {"-E", "-x", "c++", "-D__CUDACC_VER_MAJOR__=10", "-D__CUDACC_VER_MINOR__=2",
                      std::string(test::source_folder) + "/include/cudaload/abort.cuh"});
  CHECK(outcome.status != 0);
  CHECK_THAT(outcome.err, says("CUDA 11.8 or later"));
}
#endif

TEST_CASE("The RAII examples say why they cannot run without a driver") {
  for (const char* name : {"vector_add", "pipeline"}) {
    const test::Outcome outcome = run_without_driver(name);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, says("CUDA_ERROR_NO_DEVICE") && says("none"));
  }
}

TEST_CASE("The example that adds vectors runs on the simulator with no finding") {
  const test::Outcome outcome = test::run(
      test::program("vector_add"), {}, {{"CUDALOAD_DRIVER", "sim"}, {"CUDALOAD_SIM_STRICT", "1"}});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, says("add up to 501000."));
}

GPU_CASE("The RAII examples compute the right sums") {
  const std::string uuid = Device::current().uuid();
  CHECK_THAT(test::run(test::program("vector_add"), {uuid}).out, says("add up to 501000."));
  CHECK_THAT(test::run(test::program("pipeline")).out, says("16 chunks add up to 50331648,"));
}
