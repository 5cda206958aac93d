// The decoder on a GPU, against FFmpeg's software decoder.
#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <random>

#include "video/on_gpu.hpp"

using namespace cudaload;
using test::clip;
using test::codec_of;
using test::says;
using test::video_gpu;
using video::Codec;

namespace {

struct Output {
  std::string pixels;
  std::vector<video::FrameView> frames;

  void operator()(const video::FrameView& frame) {
    std::string bytes(frame.size_bytes(), '\0');
    frame.copy_to(bytes);
    pixels += bytes;
    frames.push_back(frame);
  }
  [[nodiscard]] auto flawed() const {
    return std::count_if(frames.begin(), frames.end(), [](auto& frame) { return frame.flawed(); });
  }
  void check_against(const std::string& expected) const {
    CHECK(pixels.size() == expected.size());
    const auto differs =
        std::mismatch(pixels.begin(), pixels.end(), expected.begin(), expected.end());
    CHECK(static_cast<std::size_t>(differs.first - pixels.begin()) == expected.size());
    CHECK(flawed() == 0);
  }
};

// A `piece` of zero means seeded random sizes.
Output decode(video::Decoder& decoder, std::string_view bytes, std::size_t piece = SIZE_MAX) {
  Output output;
  std::mt19937 random(7);
  while (!bytes.empty()) {
    const auto next = bytes.substr(0, piece != 0 ? piece : random() % 3000);
    decoder.decode(next, output);
    bytes.remove_prefix(next.size());
  }
  decoder.flush(output);
  return output;
}

}  // namespace

TEST_CASE("Decoded frames are FFmpeg's, bit for bit, from pieces of any size", "[gpu]") {
  const CurrentContext context(video_gpu());
  const std::string name =
      GENERATE("plain.h264", "cropped.h264", "margins.h264", "interlaced.h264", "plain.hevc",
               "cropped.hevc", "margins.hevc", "10bit.hevc", "444.hevc");
  video::Decoder decoder(codec_of(name));
  for (const std::size_t piece : {SIZE_MAX, std::size_t{1}, std::size_t{7}, std::size_t{0}}) {
    CAPTURE(name, piece);
    decode(decoder, clip(name), piece).check_against(clip(name + ".raw"));
  }
}

TEST_CASE("10-bit H.264 is exact where the GPU has it, and named where it has not", "[gpu]") {
  const CurrentContext context(video_gpu());
  video::Decoder decoder(Codec::h264);
  const std::string bytes = clip("10bit.h264");
  if (video::capabilities({Codec::h264, video::Chroma::yuv420, 10})) {
    decode(decoder, bytes).check_against(clip("10bit.h264.raw"));
  } else {
    CHECK_THAT(test::error_of([&] { decode(decoder, bytes); }), says("10-bit 4:2:0 H.264"));
  }
}

TEST_CASE("Too large a size and the wrong codec are named, and the decoder recovers", "[gpu]") {
  const CurrentContext context(video_gpu());
  video::Decoder decoder(Codec::h264);
  CHECK_THAT(test::error_of([&] { decode(decoder, clip("wide.h264")); }), says("8448x64"));
  decoder.reset();
  CHECK_THAT(test::error_of([&] { decode(decoder, clip("plain.hevc")); }),
             says("no H.264 picture"));
  decoder.reset();
  CHECK_THROWS_AS(decoder.decode(clip("plain.h264"), [](auto&) { throw std::range_error(""); }),
                  std::range_error);
  decoder.reset();
  decode(decoder, clip("plain.h264")).check_against(clip("plain.h264.raw"));
}

TEST_CASE("Damaged or cut-off input gives an error or flagged frames, and does no harm", "[gpu]") {
  const CurrentContext context(video_gpu());
  const std::string name = GENERATE("plain.h264", "plain.hevc");
  const std::string good = clip(name);
  video::Decoder decoder(codec_of(name));
  std::mt19937 random(1);
  const std::string expected = clip(name + ".raw");
  constexpr int rounds = 24;
  for (int round = 0; round < rounds; ++round) {
    std::string bytes = good;
    if (round % 2 == 0) bytes.resize(good.size() / 3 + random() % (good.size() / 2));
    for (int i = 0; round % 2 != 0 && i < 40; ++i) {
      bytes[random() % bytes.size()] = static_cast<char>(random());
    }
    Output output;
    const Error failed = test::error_if_any([&] { output = decode(decoder, bytes); });
    // A cut between two pictures leaves nothing to flag, and every frame right.
    const std::size_t each = output.frames.empty() ? 1 : output.frames[0].size_bytes();
    bool all_right = round % 2 == 0;
    for (std::size_t at = 0; all_right && at < output.pixels.size(); at += each) {
      all_right = expected.find(output.pixels.substr(at, each)) != std::string::npos;
    }
    CAPTURE(name, round, output.frames.size());
    CHECK((failed || output.flawed() > 0 || all_right));
    decoder.reset();
  }
  decode(decoder, good).check_against(expected);
}

TEST_CASE("The real context lock makes its context current", "[gpu]") {
  const Context context = Context::primary(video_gpu());
  const video::ContextLock lock(context);
  {
    const std::lock_guard guard(lock);
    CHECK(ContextView::current().get() == context.get());
  }
  CHECK_FALSE(ContextView::current());
}

TEST_CASE("Loading the real libnvcuvid does not initialize CUDA", "[gpu]") {
  if (!test::isolated()) return;
  Options options;
  options.library = Library::video_decode;
  const bool loaded = load(CUDA_VERSION, options).usable();
  int count = 0;
  const CUresult before_init = cuDeviceGetCount(&count);
  video_gpu();
  CHECK(loaded);
  CHECK(before_init == CUDA_ERROR_NOT_INITIALIZED);
}
