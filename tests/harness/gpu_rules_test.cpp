// When a GPU test runs, skips and fails.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "platform/target.hpp"
#include "support/files.hpp"
#include "support/output.hpp"
#include "support/process.hpp"

using cudaload::platform::is_windows;
using test::says;

namespace {

constexpr const char* required = "CUDALOAD_TEST_REQUIRE_GPU";
constexpr const char* may_fault = "CUDALOAD_TEST_FAULT_GPU";
constexpr int passed = 0;
constexpr int failed = 1;
constexpr int skipped = test::skipped_status;

using Words = std::vector<std::string>;

const Words with_gpu = {is_windows ? "System32/nvcuda.dll" : "dev/nvidia3"};

// Runs the subjects on a machine that has just those files, and no driver for cudaload.
test::Outcome run(const Words& arguments, test::Environment environment = {},
                  const Words& files = {}) {
  const test::TemporaryFolder root;
  for (const std::string& file : files) test::write_file(root / file, "");
  environment.insert({{"TEST_MACHINE_ROOT", root.path()},
                      {"CUDALOAD_DRIVER", "none"},
                      {"CUDA_VISIBLE_DEVICES", "0"},
                      {required, "0"},
                      {may_fault, "0"}});
  return test::run(test::program("harness_subjects"), arguments, environment);
}

}  // namespace

TEST_CASE("A GPU is known by the machine's files, whatever cudaload says") {
  CHECK(run({"hardware"}).status == skipped);
  CHECK(run({"hardware"}, {}, with_gpu).status == passed);
  CHECK(run({"hardware"}, {}, {"dev/nvidiactl", "dev/nvidia-uvm", "dev/dxg"}).status == skipped);
  for (const Words& files :
       {Words{"dev/dxg", "usr/lib/wsl/lib/libcuda.so.1"}, Words{"dev/nvgpu"}}) {
    CHECK(run({"hardware"}, {}, files).status == (is_windows ? skipped : passed));
  }
}

TEST_CASE("With a GPU, a loader that does not work fails the test") {
  CHECK(run({"driver"}).status == skipped);
  const test::Outcome broken = run({"driver"}, {}, with_gpu);
  CHECK(broken.status == failed);
  CHECK_THAT(broken.out, says("cudaload::init() failed"));
  CHECK(run({"driver"}, {{"CUDA_VISIBLE_DEVICES", "-1"}}, with_gpu).status == skipped);
}

TEST_CASE("Where a GPU is required, a GPU test that cannot run fails") {
  const std::string subject =
      GENERATE("hardware", "driver", "precondition", "plain skip", "isolated", "[gpu]");
  CAPTURE(subject);
  CHECK(run({subject}).status == skipped);
  const test::Outcome outcome = run({subject}, {{required, "1"}});
  CHECK(outcome.status == failed);
  CHECK_THAT(outcome.out, says(required));
}

TEST_CASE("Requiring a GPU reaches an isolated process, and leaves other tests alone") {
  CHECK_THAT(run({"isolated"}, {{required, "1"}}).out, says("but this cannot run"));
  CHECK(run({"not for a GPU"}, {{required, "1"}}).status == skipped);
  CHECK(run({"hardware"}, {{required, "1"}}, with_gpu).status == passed);
}

TEST_CASE("The switches take ordinary spellings, and refuse others") {
  for (const char* on : {"ON", "true", " Yes "}) {
    CHECK(run({"plain skip"}, {{required, on}}).status == failed);
  }
  for (const char* off : {"", "Off", "false", "no"}) {
    CHECK(run({"plain skip"}, {{required, off}}).status == skipped);
  }
  for (const std::string variable : {required, may_fault}) {
    const test::Outcome outcome = run({"not for a GPU"}, {{variable, "maybe"}});
    CHECK(outcome.status == failed);
    CHECK_THAT(outcome.err, says(variable + " is \"maybe\""));
  }
}

TEST_CASE("A test that faults the GPU runs only if it is both selected and allowed") {
  const auto faulted = says("It would have faulted.");
  CHECK_THAT(run({"[gpu_fault]"}, {{may_fault, "1"}}).out, faulted);
  CHECK(run({"[gpu_fault]"}, {{required, "1"}}).status == skipped);
  CHECK_THAT(run({"*"}).out, !faulted && says(may_fault));
  for (const Words& arguments : {Words{}, Words{"[gpu]"}, Words{"~[gpu]"}}) {
    CHECK_THAT(run(arguments, {{may_fault, "1"}}).out, !faulted && says("It lacks a widget."));
  }
}
