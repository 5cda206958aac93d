// A process that is built or confined such that the driver cannot start in it.
#include "loader/fake_driver.hpp"
#include "support/hardware.hpp"

using test::says;

namespace {

std::string said(const std::string& program, const std::string& how,
                 const test::Environment& environment) {
  if (!std::filesystem::exists(test::program(program)))
    SKIP("The compiler cannot link " << program);
  const auto outcome = test::run(test::program(program), {how}, environment);
  CAPTURE(program, how, outcome.err);
  CHECK(outcome.status == 0);
  return outcome.out;
}

test::Environment failing_with(const char* code, const char* sanitizer_options = "") {
  return {{"CUDALOAD_DRIVER", test::fake("plain_driver")},
          {"FAKE_INIT_RESULT", code},
          {"ASAN_OPTIONS", sanitizer_options}};
}

}  // namespace

TEST_CASE("What confines a process is named only where there is evidence of it") {
  CHECK_THAT(said("confined_asan", "", failing_with("2")), says("protect_shadow_gap=0"));
  CHECK_THAT(said("confined_asan", "", failing_with("2", "verbosity=0:protect_shadow_gap=false")),
             !says("Sanitizer"));
  CHECK_THAT(said("confined", "", failing_with("2")),
             says("cuInit gave 2") && !says("Sanitizer") && !says("ulimit"));
  CHECK_THAT(said("confined", "address-space", failing_with("2")),
             says("1024 MiB") && says("ulimit -v"));
  CHECK_THAT(said("confined", "seccomp", failing_with("304")), says("seccomp") && !says("-static"));
  CHECK_THAT(said("confined_static", "", failing_with("304")), says("linked with -static"));
}

TEST_CASE("A static program opens nothing beside another release of the C library") {
  std::string other = test::read_file(test::run(test::program("can_open"), {"libc.so.6"}).out);
  const std::string words = " release version 2.";
  other.replace(other.find(words) + words.size(), 2, "99");
  const test::TemporaryFolder folder;
  test::write_file(folder / "libc.so.6", other);
  test::Environment environment = failing_with("0");
  CHECK_THAT(said("confined_static", "", environment), says("ok: "));
  environment["LD_LIBRARY_PATH"] = folder.path();
  CHECK_THAT(said("confined_static", "", environment),
             says("init_failed: ") && says("-static") && says("glibc 2.99. Link"));
}

TEST_CASE("What keeps the real driver from starting is named, and the advice works", "[gpu]") {
  test::require_visible_gpu();
  CHECK_THAT(said("confined", "", {}), says("ok: "));
  // Whether these fail depends on the driver and the kernel.
  CHECK_THAT(said("confined_asan", "", {{"ASAN_OPTIONS", "detect_leaks=0"}}),
             says("ok: ") || says("protect_shadow_gap=0"));
  CHECK_THAT(said("confined_asan", "", {{"ASAN_OPTIONS", "detect_leaks=0:protect_shadow_gap=0"}}),
             says("ok: "));
  CHECK_THAT(said("confined", "seccomp", {}), says("ok: ") || says("seccomp"));
  CHECK_THAT(said("confined", "address-space", {}), says("ok: ") || says("ulimit -v"));
  CHECK_THAT(said("confined_static", "", {}), says("ok: ") || says("linked with -static"));
}
