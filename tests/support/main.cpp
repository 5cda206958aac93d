// Decides a test program's exit status. Some versions of Catch2 exit with 4 both for a skip and for
// four failed assertions, and none knows that a skip can be a failure.
#include <algorithm>
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_case_info.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#include <iostream>

#include "support/process.hpp"
#include "support/switches.hpp"

namespace {

Catch::Totals totals;
std::vector<std::string> skipped_gpu_tests;

bool is_for_gpu(const Catch::Tag& tag) {
  return tag == Catch::Tag("gpu") || (tag == Catch::Tag("gpu_fault") && test::gpu_may_fault());
}

class Tally : public Catch::EventListenerBase {
 public:
  using EventListenerBase::EventListenerBase;

  void testCaseEnded(const Catch::TestCaseStats& stats) override {
    const auto& tags = stats.testInfo->tags;
    if (stats.totals.assertions.skipped > 0 && std::any_of(tags.begin(), tags.end(), is_for_gpu)) {
      skipped_gpu_tests.push_back(stats.testInfo->name);
    }
  }
  void testRunEnded(const Catch::TestRunStats& stats) override { totals = stats.totals; }
};

}  // namespace

CATCH_REGISTER_LISTENER(Tally)

int main(int argc, char** argv) try {
  test::set_own_program(argv[0]);
  // A misspelt switch stops the program here, before any test runs.
  const bool gpu_is_required = test::gpu_is_required();
  test::gpu_may_fault();

  const int status = Catch::Session().run(argc, argv);
  if (gpu_is_required && !skipped_gpu_tests.empty()) {
    for (const std::string& name : skipped_gpu_tests) {
      std::cout << "FAILED: CUDALOAD_TEST_REQUIRE_GPU is on, but this skipped: " << name << '\n';
    }
    return 1;
  }
  if (totals.testCases.failed == 0 && totals.testCases.skipped > 0) return test::skipped_status;
  return status == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
