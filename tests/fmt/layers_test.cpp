// The formatters after the headers of the types that they format.
#include <catch2/catch_test_macros.hpp>
#include <cudaload/raii.hpp>
#include <cudaload/sim.hpp>
#include <cudaload/video/format.hpp>

#include "support/errors.hpp"

// clang-format off
#include <cudaload/fmt.hpp>
#include <fmt/std.h>
// clang-format on

using namespace cudaload;

TEST_CASE("The RAII layer's values are formatted") {
  sim::start({{"Old"}, {"Wide", std::size_t{8} << 30U, 8, 6}});
  const Device device = Device::at(1);
  CHECK(fmt::format("{:>7}, {}", device, Device()) == " cuda:1, no device");
  CHECK(find_device(fmt::to_string(device)) == device);
  CHECK(fmt::format("{:*<6}", device.name()) == "Wide**");
  CHECK(fmt::format("{}", device.properties()) == "Wide, sm_86, 8192 MiB");
  CHECK(fmt::format("{}; {}", Dim3(16, 8), Extent{4, 3, 2}) == "16 x 8 x 1; 4 x 3 x 2");
  CHECK(fmt::format("{} {}", Api::jit_link, MemoryKind::managed) == "jit_link managed");

  const Error error = ERROR_OF(Device::at(2));
  CHECK(fmt::format("{}", error) == error.what());
}

TEST_CASE("The simulator's values are formatted") {
  const sim::Finding finding{sim::Kind::double_free, "cuMemFree", "cuMemFree: twice."};
  CHECK(fmt::format("{:<12}{}", finding.kind, finding) == "double_free cuMemFree: twice.");
  CHECK(fmt::format("{}", sim::Dim3{3, 2, 1}) == "3 x 2 x 1");
}

TEST_CASE("Video formats are formatted") {
  const video::Format format{video::Codec::hevc, video::Chroma::yuv444, 10};
  CHECK(fmt::format("{:<5}{}", format.codec, format.chroma) == "HEVC 4:4:4");
  CHECK(fmt::format("{} {}", format, video::Size{64, 32}) == "10-bit 4:4:4 HEVC 64x32");
}
