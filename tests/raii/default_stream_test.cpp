#include "stream_calls.hpp"
#include "support/gpu.hpp"

using namespace cudaload;

void test::call_with_legacy_stream(const Stream& stream) { call_everything(stream); }

namespace {

// The per-thread file is linked first, so a function that the two files share has its code. With
// the per-thread variants hidden, any such function makes the legacy file fail.
void check_each_reaches_its_own(void (*run)(void (*)())) {
  std::string per_thread_variants;
  for (const EntryPoint& entry : catalog()) {
    if (std::strstr(entry.symbol, "_pt") != nullptr)
      per_thread_variants += entry.symbol + std::string(",");
  }
  per_thread_variants.pop_back();
  if (test::isolated({{"CUDALOAD_HIDE", per_thread_variants}})) {
    run([] {
      test::call_with_legacy_stream(Stream());
      CHECK_SAYS("_ptsz is hidden", test::call_with_per_thread_stream(Stream()));
    });
  }
  if (test::isolated()) run([] { test::call_with_per_thread_stream(Stream()); });
}

}  // namespace

TEST_CASE("Files with and without the per-thread default stream reach their own variants") {
  check_each_reaches_its_own(test::on_simulator);
}

TEST_CASE("Files with and without the per-thread default stream reach their own (GPU)", "[gpu]") {
  check_each_reaches_its_own(test::on_gpu);
}

TEST_CASE("The layer runs on a driver older than its header") {
  if (test::isolated({{"CUDALOAD_MAX_VERSION", "11.4"}}))
    test::on_simulator([] { test::call_with_legacy_stream(Stream()); });
}

TEST_CASE("The layer runs on a driver older than its header (GPU)", "[gpu]") {
  if (test::isolated({{"CUDALOAD_MAX_VERSION", "11.4"}}))
    test::on_gpu([] { test::call_with_legacy_stream(Stream()); });
}
