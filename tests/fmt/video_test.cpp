// The formatters before the headers of the types that they format.
#include <catch2/catch_test_macros.hpp>
#include <cudaload/fmt.hpp>
#include <cudaload/raii.hpp>
#include <cudaload/sim.hpp>
#include <cudaload/video.hpp>

using namespace cudaload;

TEST_CASE("A type whose header comes later is formatted too") {
  CHECK(fmt::format("{:>10}", video::Integrity::concealed) == " concealed");
  CHECK(fmt::format("{} {}", video::Codec::h264, video::Size{2, 1}) == "H.264 2x1");
  CHECK(fmt::format("{} {}", Device(0), Error()) == "cuda:0 CUDA_SUCCESS");
  CHECK(fmt::format("{} {}", sim::Kind::leak, Api::driver) == "leak driver");
}
