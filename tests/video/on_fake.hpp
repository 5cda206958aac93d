// Runs a test on the fake driver and its video libraries.
#pragma once

#include <cudaload/context.hpp>
#include <cudaload/video/init.hpp>

#include "video/fakes/state.hpp"
#include "video/helpers.hpp"

namespace test {

/// A folder with the fake driver, and by default its video libraries.
struct Installation : TemporaryFolder {
  explicit Installation(const std::string& video = "video_driver") {
    link_file(*this / "libcuda.so.1", fake("video_driver"));
    if (video.empty()) return;
    link_file(*this / "libnvcuvid.so.1", fake(video));
    link_file(*this / "libnvidia-encode.so.1", fake(video));
  }
  [[nodiscard]] Environment with(Environment more = {}) const {
    more["CUDALOAD_DRIVER"] = path();
    return more;
  }
};

inline fake::State& fake_state() {
  const void* state = nullptr;
  REQUIRE(cuGetExportTable(&state, nullptr) == CUDA_SUCCESS);
  return *static_cast<fake::State*>(const_cast<void*>(state));
}

/// Runs `body(fake::State&)` in a fresh process, in a context. It must leak and misuse nothing.
template <typename Body>
void on_fake(Body body, const Environment& more = {}) {
  if (!isolated(Installation().with(more))) return;
  REQUIRE(cudaload::init_video());
  fake::State& state = fake_state();
  {
    const cudaload::CurrentContext context{cudaload::Device(0)};
    body(state);
  }
  for (const auto& [object, kind] : state.live) FAIL_CHECK("A " << kind << " leaked.");
  for (const std::string& what : state.misuse) FAIL_CHECK(what);
  CHECK_FALSE(cudaload::take_error());
}

}  // namespace test
