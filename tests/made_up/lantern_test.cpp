// A library that the loader has never heard of, added by its description alone.
#include "made_up/lantern.h"

#include <catch2/catch_test_macros.hpp>

#include "api/status.hpp"
#include "libraries/generated/lantern.hpp"
#include "support/files.hpp"
#include "support/output.hpp"
#include "support/process.hpp"

using test::says;

namespace {

const cudaload_status& load_lantern(const cudaload_options& options = {}) {
  return *cudaload::api::make_status(cudaload::libraries::lantern::library, 0, options, true);
}

}  // namespace

TEST_CASE("A made-up library's functions give their pointers, numbers and nothing, whole") {
  if (!test::isolated(
          {{"CUDALOAD_LANTERN", test::fake("real_lantern")}, {"CUDALOAD_DRIVER", "none"}}))
    return;
  const char* colour = "amber";
  lanternLamp_t lamp = lanternLight(colour, 2.5);
  REQUIRE(lamp != nullptr);
  CHECK(lanternGetColour(lamp) == colour);
  CHECK(lanternGetWatts(lamp) == 2.5);
  CHECK(lanternCount() == 1);
  lanternPutOut(lamp);
  CHECK(lanternCount() == 0);
  CHECK(lanternErrorString(LANTERN_SUCCESS) == std::string("lit"));
  CHECK(lanternDim(lamp, 0.5F) == LANTERN_ERROR_TOO_OLD);
  CHECK_THAT(cudaload_explain(LANTERN_ERROR_TOO_OLD), says("lanternDim is not exported"));
}

TEST_CASE("A made-up library has a status, queries and demands") {
  if (!test::isolated({{"CUDALOAD_LANTERN", test::fake("real_lantern")},
                       {"CUDALOAD_HIDE", "lanterngetcolour, cuInit"}}))
    return;
  const cudaload_status& status = load_lantern();
  CHECK(status.usable != 0);
  CHECK(status.library_version == 2010);
  CHECK_THAT(status.message, says("real_lantern") && says("Lantern 2.1"));
  CHECK(cudaload_entry_point_count(&status) == 8);
  CHECK(cudaload_has(&status, "lanternLight") == 1);
  CHECK(cudaload_has(&status, "lanternDim") == 0);
  CHECK(lanternGetColour(lanternLight("red", 1)) == nullptr);

  cudaload_options options{};
  options.required = "lanternLight lanternGetColour";
  CHECK_THAT(load_lantern(options).message, says("lanternGetColour is hidden"));
}

TEST_CASE("Without the made-up library, its functions give its own code, null or zero") {
  if (!test::isolated()) return;
  int version = 0;
  CHECK(lanternGetVersion(&version) == LANTERN_ERROR_NOT_INSTALLED);
  CHECK(lanternLight("amber", 2.5) == nullptr);
  CHECK(lanternGetWatts(nullptr) == 0.0);
  CHECK(lanternCount() == 0);
  lanternPutOut(nullptr);
  CHECK_THAT(lanternErrorString(LANTERN_ERROR_NOT_INSTALLED), says("not installed"));
  CHECK_THAT(load_lantern().message, says("lantern") && says("Buy a lantern"));
}

// Windows searches only System32.
#ifndef _WIN32
TEST_CASE("The search for a made-up library steps over what is not it") {
  const test::TemporaryFolder folder;
  test::write_file(folder / "a/liblantern.so.2", "");
  test::link_file(folder / "b/liblantern.so.2", test::fake("small_driver"));
  test::link_file(folder / "c/liblantern.so.2", test::fake("real_lantern"));
  if (!test::isolated({{"LD_LIBRARY_PATH", folder / "a:" + folder / "b:" + folder / "c"}})) return;
  const cudaload_status& status = load_lantern();
  REQUIRE(status.attempt_count == 3);
  CHECK(status.attempts[0].reason == CUDALOAD_REASON_PLACEHOLDER_DRIVER);
  CHECK_THAT(status.attempts[1].message, says("does not export lanternGetVersion"));
  CHECK(lanternLight("amber", 1) != nullptr);
}
#endif
