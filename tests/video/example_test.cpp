// The decoding example, on the fake driver.
#include "video/on_fake.hpp"

using test::says;

TEST_CASE("The decoding example writes the frames, or says why it cannot") {
  const test::Installation installed;
  // The fake passes over real video, and finds its own kind in the filler at the end.
  test::write_file(installed / "clip.h264", test::clip("right.h264") +
                                                std::string("\0\0\1\x0c", 4) +
                                                "\nS 256 160 256 160 8 1 4\nP 0 2\nP 1 9\n");
  const auto run = [&](const std::string& output, const test::Environment& environment) {
    return test::run(test::program("decode_file"), {installed / "clip.h264", output}, environment);
  };
  CHECK_THAT(run(installed / "out", installed.with()).out, says("2 frames, 1 with errors"));
  CHECK(test::read_file(installed / "out").size() == std::size_t{2} * 250 * 225);
  CHECK_THAT(run(installed / "absent/out", installed.with()).err, says("Cannot write"));
  CHECK(run("", {{"CUDALOAD_DRIVER", "none"}}).status == 1);
}
