#include "stream_calls.hpp"
#include "support/gpu.hpp"

using namespace cudaload;

void test::call_with_legacy_stream(const Stream& stream) { call_everything(stream); }

namespace {

// The exact names of one stream setting's variants, for CUDALOAD_HIDE.
std::string variants(bool per_thread) {
  std::string names;
  for (const EntryPoint& entry : catalog()) {
    const std::string symbol = entry.symbol;
    const std::size_t suffix = symbol.rfind("_pt");
    if (suffix == std::string::npos) continue;
    const std::string legacy = symbol.substr(0, suffix);
    names += names.empty() ? "" : ",";
    names += per_thread ? symbol : legacy + (legacy == entry.name ? "_v1" : "");
  }
  return names;
}

template <auto Works, auto Fails>
void check_only_one_works() {
  const Stream stream;
  Works(stream);
  CHECK_SAYS("is hidden", Fails(stream));
}

void check_each_reaches_its_own(void (*run)(void (*)())) {
  if (test::isolated({{"CUDALOAD_HIDE", variants(true)}}))
    run(check_only_one_works<test::call_with_legacy_stream, test::call_with_per_thread_stream>);
  if (test::isolated({{"CUDALOAD_HIDE", variants(false)}}))
    run(check_only_one_works<test::call_with_per_thread_stream, test::call_with_legacy_stream>);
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
