// The same binaries, on a GPU and with no driver.
#include "loader/info.hpp"
#include "support/gpu.hpp"

using test::says;

namespace {

std::string output_of(const std::string& name, const test::Environment& environment = {}) {
  const auto outcome = test::run(test::program(name), {}, environment);
  CAPTURE(name, outcome.out, outcome.err);
  CHECK(outcome.status == 0);
  CHECK(outcome.err.empty());
  return outcome.out;
}

void require_cudart_example() {
  if (!std::filesystem::exists(test::program("with_cudart"))) SKIP("This example needs nvcc");
}

const test::Environment no_driver = {{"CUDALOAD_DRIVER", "none"}};

}  // namespace

TEST_CASE("The examples exit cleanly with no driver") {
  CHECK_THAT(output_of("drop_in", no_driver), says("error 100: no usable CUDA device"));
  CHECK_THAT(output_of("drop_in_per_thread", no_driver), says("error 100"));
  CHECK_THAT(output_of("gpu_or_cpu", no_driver), says("Using the CPU") && says("338350"));
}

TEST_CASE("A program that also uses cudart exits cleanly with no driver") {
  require_cudart_example();
  CHECK_THAT(output_of("with_cudart", no_driver), says("No GPU"));
}

TEST_CASE("The examples compute the right results", "[gpu]") {
  test::require_gpu();
  CHECK_THAT(output_of("drop_in"), says("5559680"));
  CHECK_THAT(output_of("drop_in_per_thread"), says("5559680"));
  CHECK_THAT(output_of("gpu_or_cpu"), says("Using the GPU") && says("338350"));
  CHECK(test::info({})["devices"].at(0)["memory_bytes"] > 0);
  require_cudart_example();
  CHECK_THAT(output_of("with_cudart"), says("32896"));
}
