#include "support.hpp"

#include <chrono>
#include <cudaload/sim.hpp>
#include <thread>

#include "support/gpu.hpp"

namespace test {

using namespace cudaload;

const char* const kernels_ptx = R"(
.version 7.0
.target sm_52
.address_size 64
.visible .global .align 4 .u32 counter = 5;
.visible .entry bump(.param .u32 by) {
  .reg .b32 %by;
  ld.param.u32 %by, [by];
  red.global.add.u32 [counter], %by;
  ret;
}
.visible .entry crash() {
  .reg .b64 %nowhere;
  mov.u64 %nowhere, 0;
  st.volatile.global.u32 [%nowhere], 1;
  ret;
}
)";

namespace {

void run_in_primary_context(void (*body)()) {
  take_error();
  {
    const CurrentContext context(Device::at(0));
    body();
  }
  const Error swallowed = take_error();
  INFO(swallowed.what());
  CHECK_FALSE(swallowed);
}

}  // namespace

void start_simulator() { sim::start(2); }

void check_simulator_is_clean() {
  for (const sim::Finding& finding : sim::take_findings()) FAIL_CHECK(finding.message);
  for (const sim::Finding& leak : sim::leaks()) FAIL_CHECK(leak.message);
}

void on_simulator(void (*body)()) {
  start_simulator();
  run_in_primary_context(body);
  check_simulator_is_clean();
}

void on_gpu(void (*body)()) {
  require_gpu();
  run_in_primary_context(body);
}

bool becomes_unique(const std::shared_ptr<std::atomic<int>>& token) {
  for (int i = 0; i < 10'000 && token.use_count() > 1; ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return token.use_count() == 1;
}

bool simulated() { return load().simulated(); }

void forget_findings() {
  if (simulated()) sim::take_findings();
}

}  // namespace test
