// A first call with no free descriptor, or with too little memory.
#include <sys/resource.h>

#include <cudaload/cudaload.hpp>

#include "loader/fake_driver.hpp"

using test::says;

namespace {

// The lines that programs/starved.c prints.
struct Starved {
  std::string first_version, explanation, reason, later_version, path, fed;
};

Starved run_starved(const std::vector<std::string>& arguments, const std::string& library_path) {
  const auto outcome =
      test::run(test::program("starved"), arguments, {{"LD_LIBRARY_PATH", library_path}});
  CAPTURE(arguments, outcome.status, outcome.err);
  const auto lines = test::lines(outcome.out);
  REQUIRE(lines.size() == 6);
  return {lines[0], lines[1], lines[2], lines[3], lines[4], lines[5]};
}

}  // namespace

TEST_CASE("With no free descriptor, that is named, and the next call tries again") {
  const Starved outcome = run_starved({"descriptors"}, test::real_driver_folder());
  CHECK(outcome.first_version == "0");
  CHECK(outcome.reason == "out_of_descriptors");
  CHECK_THAT(outcome.explanation, says("descriptor") && says("ulimit -n") && !says("einstall"));
  CHECK(outcome.later_version == "13020");
}

TEST_CASE(
    "With too little address space, that is named, and a smaller driver is not taken instead") {
  const test::TemporaryFolder folder;
  test::link_file(folder / "libcuda.so.1", test::fake("small_driver"));
  const Starved outcome =
      run_starved({"address-space"}, test::real_driver_folder() + ":" + folder.path());
  CHECK(outcome.first_version == "0");
  CHECK(outcome.reason == "out_of_memory");
  CHECK(outcome.later_version == "13020");
}

TEST_CASE("A shortage in loading a named driver does not let a plain call load another") {
  if (!test::on_fake("recording_driver")) return;
  rlimit plenty{};
  REQUIRE(getrlimit(RLIMIT_NOFILE, &plenty) == 0);
  const std::string named = test::fake("small_driver");
  cudaload::Options options;
  options.driver = named.c_str();
  const rlimit none = {0, plenty.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  const auto starved = cudaload::load(CUDA_VERSION, options).reason();
  setrlimit(RLIMIT_NOFILE, &plenty);
  CHECK(starved == cudaload::Reason::out_of_descriptors);
  CHECK(cuInit(0) == CUDA_ERROR_NO_DEVICE);
  CHECK(cudaload::load(CUDA_VERSION, options));
}

// The fakes are in C: glibc ends the process if an allocation fails while it loads libstdc++.
TEST_CASE("Whichever allocation of a first call fails, the right driver is loaded then or next") {
  const test::TemporaryFolder folder;
  test::link_file(folder / "a/libcuda.so.1", test::fake("plain_stub"));
  test::link_file(folder / "b/libcuda.so.1", test::fake("plain_driver"));
  test::link_file(folder / "c/libcuda.so.1", test::fake("recording_driver"));
  const std::string path = folder / "a:" + folder / "b:" + folder / "c";
  int refused = 0;
  for (int nth = 0;; ++nth) {
    const Starved outcome = run_starved({"allocation", std::to_string(nth)}, path);
    CAPTURE(nth, outcome.explanation);
    CHECK((outcome.later_version == "13000" && outcome.path == folder / "b/libcuda.so.1"));
    if (outcome.fed == "fed") break;
    if (outcome.first_version == "13000") continue;
    ++refused;
    CHECK(outcome.first_version == "0");
    CHECK_THAT(outcome.explanation, says("not enough memory"));
  }
  CHECK(refused > 50);
}
