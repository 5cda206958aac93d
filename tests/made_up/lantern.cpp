// The description of the made-up library, as it would stand in src/libraries/.
#include "libraries/generated/lantern.hpp"

#include <array>

#include "report/search_report.hpp"

namespace cudaload::libraries::lantern {
namespace {

using namespace catalogs::lantern;

locate::Verdict vet(const locate::Exports& lantern) {
  int version = 0;
  return lantern[lanternGetVersion](&version) == 0 ? locate::Verdict{{}, version}
                                                   : locate::stub_verdict();
}

catalogs::Ptr not_installed(unsigned /*result*/) { return "Lantern is not installed"; }

dispatch::Function stand_in(catalogs::Slot slot, bool /*is_absent*/) {
  return slot == lanternErrorString ? dispatch::as_entry(lanternErrorString, not_installed)
                                    : nullptr;
}

std::string advice(const std::string& file, const platform::Host& /*host*/) {
  return report::not_found(file) + "Buy a lantern.";
}

constexpr std::array<catalogs::Slot, 1> vital = {lanternGetVersion};

constexpr loader::Description description = [] {
  loader::Description it;
  it.slots = &slots;
  it.file = platform::file_name("liblantern.so.2", "lantern.dll");
  it.traits = {&catalog, vital, vet};
  it.variable = "CUDALOAD_LANTERN";
  it.absent_code = 12;   // LANTERN_ERROR_NOT_INSTALLED
  it.missing_code = 13;  // LANTERN_ERROR_TOO_OLD
  it.stand_in = stand_in;
  it.interface_name = "Lantern";
  it.advice = advice;
  return it;
}();

}  // namespace

loader::Library library{description};

}  // namespace cudaload::libraries::lantern
