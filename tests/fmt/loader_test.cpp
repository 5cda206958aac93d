// The formatters with no header of an optional layer.
#include <cudaload/fmt.hpp>
// After it, to show that it stands alone.
#include <fmt/ranges.h>

#include <catch2/catch_test_macros.hpp>

#include "support/files.hpp"
#include "support/output.hpp"
#include "support/process.hpp"

using namespace cudaload;
using test::says;

namespace {

template <typename T, typename = void>
constexpr bool is_defined = false;
template <typename T>
constexpr bool is_defined<T, std::void_t<decltype(sizeof(T))>> = true;

static_assert(is_defined<Status> && !is_defined<Error> && !is_defined<sim::Finding> &&
              !is_defined<video::Size>);

}  // namespace

TEST_CASE("A result is formatted as its name, with a driver or without") {
  for (const char* driver : {"none", "sim"}) {
    if (!test::isolated({{"CUDALOAD_DRIVER", driver}})) continue;
    CHECK(fmt::format("{}", CUDA_SUCCESS) == "CUDA_SUCCESS");
    CHECK(fmt::format("{:.>24}", CUDA_ERROR_NO_DEVICE) == "....CUDA_ERROR_NO_DEVICE");
    CHECK(fmt::format("{}", static_cast<CUresult>(998)) == "CUresult 998");
  }
}

TEST_CASE("The loader's enumerations are formatted as words, with a string's specifications") {
  CHECK(fmt::format("{:<10}|{:^9}|", Reason::no_driver, State::adapted) == "no_driver | adapted |");
  CHECK(fmt::format("{:>{}} {:.5}", Presence::maybe, 6, Library::video_decode) == " maybe video");
  CHECK(fmt::format("{} {}", Library::video_encode, static_cast<Presence>(77)) ==
        "video_encode unknown");
  CHECK_THROWS_AS(fmt::format(fmt::runtime("{:d}"), Reason::ok), fmt::format_error);
}

TEST_CASE("The loader's results are formatted as their messages, braces and all") {
  const test::TemporaryFolder folder;
  test::write_file(folder / "{0}{", "");
  if (!test::isolated({{"CUDALOAD_DRIVER", folder / "{0}{"}})) return;
  const Status status = init();
  CHECK(fmt::format("{}", status) == status.message());
  CHECK_THAT(fmt::format("{}", status), says("{0}{"));
  CHECK_THAT(fmt::format("{}", fmt::join(status.attempts(), "\n")), says("{0}{"));
  CHECK(fmt::format("{}", status.entry_point("cuMemAlloc")) == "cuMemAlloc_v2");
  CHECK(fmt::format("{}", Probe{Presence::no, "No {}."}) == "No {}.");
}
