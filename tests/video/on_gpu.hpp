// Compares what a decoder on a GPU gives with what FFmpeg's software decoder does.
#pragma once

#include <cudaload/device_choice.hpp>
#include <cudaload/video.hpp>

#include "platform/target.hpp"
#include "support/gpu.hpp"
#include "support/libraries.hpp"
#include "video/reference.hpp"

namespace test {

inline cudaload::Device video_gpu() {
  using namespace cudaload;
  require_gpu();
  if (const auto status = init_video(); !status) {
    const std::string library = platform::is_windows ? "nvcuvid.dll" : "libnvcuvid.so.1";
    if (!can_open(library)) cannot_run("The machine has no " + library + ".");
    FAIL(library << " loads, but init_video() failed. " << status.message());
  }
  static const Context kept_between_tests = Context::primary(find_device("0"));
  return find_device("0");
}

/// A run of frames: a decoder's callback, or those that are expected.
struct Frames {
  std::vector<std::string> descriptions;
  std::vector<std::string> pixels;
  std::vector<bool> flawed;

  void operator()(const cudaload::video::FrameView& frame) {
    descriptions.push_back(
        describe(frame.size, {frame.colour_matrix, frame.full_range}, frame.timestamp));
    REQUIRE(frame.copy_to(pixels.emplace_back(frame.size_bytes(), '\0')));
    flawed.push_back(frame.flawed());
  }

  void expect(const Reference::Frame& frame, std::int64_t time) {
    descriptions.push_back(describe(frame.size, frame.colour, time));
    pixels.push_back(frame.pixels);
  }

  /// The standards before H.264 let decoders round differently, so their samples may be `off_by`
  /// some.
  void check_against(const Frames& expected, int off_by = 0) const {
    CHECK(descriptions == expected.descriptions);
    const auto near = [&](unsigned char a, unsigned char b) { return std::abs(a - b) <= off_by; };
    std::vector<std::size_t> wrong_frames;
    for (std::size_t i = 0; i < std::min(pixels.size(), expected.pixels.size()); ++i) {
      const std::string& ours = pixels[i];
      const std::string& theirs = expected.pixels[i];
      if (ours != theirs &&
          !std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(), near)) {
        wrong_frames.push_back(i);
      }
    }
    CAPTURE(wrong_frames);
    CHECK(wrong_frames.empty());
    CHECK(flawed == std::vector<bool>(flawed.size(), false));
  }
};

inline int rounding_of(cudaload::video::Codec codec) {
  using cudaload::video::Codec;
  return codec <= Codec::vc1 || codec == Codec::jpeg ? 4 : 0;
}

}  // namespace test
