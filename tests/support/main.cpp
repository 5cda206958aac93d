// Some versions of Catch2 exit with 4 both for a skip and for four failed assertions.
#include <catch2/catch_session.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>

#include "support/process.hpp"

namespace {

Catch::Totals totals;

class KeepTotals : public Catch::EventListenerBase {
 public:
  using EventListenerBase::EventListenerBase;
  void testRunEnded(const Catch::TestRunStats& stats) override { totals = stats.totals; }
};

}  // namespace

CATCH_REGISTER_LISTENER(KeepTotals)

int main(int argc, char** argv) {
  test::set_own_program(argv[0]);
  const int status = Catch::Session().run(argc, argv);
  if (totals.testCases.failed == 0 && totals.testCases.skipped > 0) return test::skipped_status;
  return status == 0 ? 0 : 1;
}
